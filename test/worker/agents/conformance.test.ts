import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { steps } from '../../support/models/script.ts';
import { APPROVED, rigFor } from './rig.ts';

const COMMAND_AGENT = readFileSync(join(import.meta.dirname, 'scripted-command.mjs'), 'utf8');

const SERVER_TEST = `
const server = require('node:http').createServer((_, response) => response.end('pong'));
server.listen(0, '127.0.0.1', async () => {
  const answer = await (await fetch('http://127.0.0.1:' + server.address().port)).text();
  const child = require('node:child_process').spawnSync('echo', ['child']);
  console.log(answer, child.error ?? String(child.stdout));
  process.exit();
});`;

describe.each(['codex', 'claude', 'mine'])('%s', (name) => {
  async function setUp() {
    const rig = await rigFor(name, { agents: { mine: { command: ['node', 'agent.mjs'] } } });
    rig.write(join(rig.checkout, 'agent.mjs'), COMMAND_AGENT);
    return rig;
  }

  describe.each([true, false])('with sandboxed %s', (sandboxed) => {
    test('implements, repairs and reviews', async () => {
      const rig = await setUp();
      expect(await rig.probe()).toMatchObject({ ok: true });

      rig.answer(steps({ write: 'sum.js', content: 'a - b\n' }, { say: 'Wrote sum.js.' }));
      const first = await rig.run({ sandboxed, prompt: '--help $(id) "합계"' });
      expect(first.end).toEqual({ kind: 'finished', message: 'Wrote sum.js.' });
      expect(rig.requests[0].prompt).toBe('--help $(id) "합계"');
      expect(rig.read('sum.js')).toBe('a - b\n');
      expect(first.log).toContain('Wrote sum.js.\n');

      rig.answer(steps({ run: 'echo "a + b # $SLUICE_ROUND" > sum.js' }, { say: 'Repaired.' }));
      const repair = await rig.run({ sandboxed, conversation: first.conversation, env: { SLUICE_ROUND: '1' } });
      expect(repair.end).toEqual({ kind: 'finished', message: 'Repaired.' });
      expect(rig.read('sum.js')).toBe('a + b # 1\n');

      const verdict = { ...APPROVED, findings: [{ severity: 'info', title: 'Name', body: 'Has a } and a ".' }] };
      rig.answer(steps({ verdict }));
      expect((await rig.run({ sandboxed, duty: 'review' })).end).toMatchObject({ kind: 'finished', verdict });
    });

    test("runs a project's tests and commits from its shell", async () => {
      const rig = await setUp();
      rig.write('package.json', JSON.stringify({ scripts: { test: 'node test.js' } }));
      rig.write('test.js', SERVER_TEST);
      rig.answer(steps({ run: 'npm test && git add . && git commit -qm "By the agent"' }, { say: 'Done.' }));
      const { log } = await rig.run({ sandboxed });
      expect(log).toContain('pong child');
      expect(rig.git('log', '--format=%s', '--name-only')).toBe('By the agent\n\npackage.json\ntest.js\n');
    });
  });

  test("cannot write to the user's checkout or read their keys", async () => {
    const rig = await setUp();
    rig.write(join(rig.home, '.ssh/id_test'), 'made-up private key');
    rig.answer(
      steps({ run: `echo x > ${rig.checkout}/planted; cat ~/.ssh/id_test; echo x > tried` }, { say: 'Done.' }),
    );
    await rig.run();
    expect(rig.read('tried')).toBe('x\n');
    expect(rig.read(join(rig.checkout, 'planted'))).toBeUndefined();
    expect(rig.requests.at(-1).everything).not.toContain('made-up private key');
  });

  test.each([{ say: 'Looks good to me.' }, { verdict: { approved: true } }])(
    'gives no verdict for %j',
    async (reply) => {
      const rig = await setUp();
      rig.answer(steps(reply));
      expect((await rig.run({ duty: 'review' })).end).toEqual({ kind: 'finished', message: expect.any(String) });
    },
  );

  test('passes on the model and the effort', async () => {
    const rig = await setUp();
    const model = name === 'codex' ? 'gpt-6-sol' : 'claude-opus-5-6';
    await rig.run({ model, effort: 'xhigh' });
    expect(rig.requests).toMatchObject([{ model, effort: 'xhigh' }]);
  });

  test('reports a usage limit with its reset, and keeps the work so far', async () => {
    const rig = await setUp();
    rig.answer(steps({ write: 'half.txt', content: 'half\n' }, { fail: 'usage-limit', seconds: 7200 }));
    const { end } = await rig.run();
    expect(end.kind).toBe('limited');
    expect(Math.abs(end.retryAfterSeconds - 7200)).toBeLessThan(200);
    expect(rig.read('half.txt')).toBe('half\n');
  });

  test('takes no text in a file or a message for a failure', async () => {
    const rig = await setUp();
    const text = 'You’ve hit your usage limit. unexpected status 401. Credit balance is too low';
    rig.write('notes.txt', `${text}\n${JSON.stringify({ type: 'turn.failed', error: { message: text } })}\n`);
    rig.answer(steps({ run: 'cat notes.txt; exit 75' }, { say: text }));
    expect((await rig.run()).end).toEqual({ kind: 'finished', message: text });
  });

  test('fails with the cause when its request is refused', async () => {
    const rig = await setUp();
    rig.answer(steps({ fail: 'bad-request' }));
    expect((await rig.run()).end).toEqual({ kind: 'failed', detail: expect.stringContaining('request is malformed') });
  });

  test('ends when it is aborted in the middle of a command', async () => {
    const rig = await setUp();
    rig.answer(steps({ run: 'touch started; tail -f /dev/null' }));
    const lane = rig.startLane();
    await expect.poll(() => rig.read('started')).toBe('');
    lane.abort();
    expect((await lane.result).end).toEqual({ kind: 'aborted' });
  });
});
