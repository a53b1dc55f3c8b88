import { appendFileSync, mkdirSync, truncateSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Browser } from 'playwright-core';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { type Project, createProject, someTasks, waitFor } from '../../support/project.ts';
import { launchChromium, startBoard } from './board.ts';

const MARKUP = '<script>window.ran=1</script><img src=x onerror=window.ran=1>';

let browser: Browser;
beforeAll(async () => void (browser = await launchChromium()));
afterAll(() => browser.close());

async function openBoard(project: Project, hash = '') {
  const board = await startBoard(project);
  const page = await browser.newPage();
  onTestFinished(() => page.close());
  page.setDefaultTimeout(90_000);
  const faults: string[] = [];
  page.on('pageerror', (error) => faults.push(error.message));
  page.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
  page.on('request', (request) => request.url().startsWith(board.url) || faults.push(request.url()));
  await page.goto(board.url + hash);
  const see = (selector: string, hasText?: string) => page.locator(selector, { hasText }).first().waitFor();
  return { ...board, page, faults, see };
}

test('it follows a run from the plan to the end, and what tasks and agents wrote stays text', async () => {
  const verdict = { verdict: 'approved', summary: MARKUP, findings: [{ severity: 'info', title: MARKUP, body: '' }] };
  const project = createProject({
    tasks: [
      { id: 'a', title: MARKUP },
      { id: 'b', title: 'Second', depends_on: ['a'] },
    ],
    config: { validate: [`echo '${MARKUP}'; test ! -e b.txt`], repairs: 0 },
    implementer: `echo '${MARKUP}' | tee "$SLUICE_TASK_ID.txt"; ${waitFor('go')}`,
    reviewer: `echo '${JSON.stringify(verdict)}'`,
  });
  const { page, url, faults, see, stop } = await openBoard(project);
  await see('[role=status]', 'planned');
  await see('.card.ready', MARKUP);
  expect(await page.locator('.columns path').count()).toBe(1);
  const [first, second] = await Promise.all([0, 1].map((n) => page.locator('.card').nth(n).boundingBox()));
  expect(second.x).toBeGreaterThan(first.x + first.width);

  const run = project.start(['run']);
  await page.click('.card.running');
  await see('aside h2', MARKUP);
  await page.keyboard.press('3');
  await see('.lane.running');
  const queues = async () => (await (await fetch(`${url}queues/api/queues`)).json()).queues;
  expect((await queues())[0]).toMatchObject({ readOnlyMode: true, counts: { active: 1 } });

  project.signal('go');
  await run;
  await see('[role=status]', 'partial');
  await see('.lane.reviewing');
  const [row, bar] = await Promise.all(
    ['.timeline section > div', '.lane'].map((part) => page.locator(part).first().boundingBox()),
  );
  expect(row.height).toBeGreaterThan(bar.height);
  await see('.checks .notice', MARKUP);
  await page.keyboard.press('l');
  await see('.log', MARKUP);
  const whole = await fetch(new URL(await page.getByText('Download').getAttribute('href'), url));
  expect(whole.headers.get('content-type')).toContain('text/plain');
  expect(await whole.text()).toContain(MARKUP);
  await page.keyboard.press('d');
  await see('.line.added', MARKUP);
  await page.keyboard.press('j');
  await see('.file', 'b.txt');
  await page.keyboard.press('s');
  await see('.checks pre', MARKUP);
  await see('.command', 'sluice retry b');
  expect(await page.evaluate('[window.ran, document.querySelectorAll("body script, img[src=x]").length]')).toEqual([
    undefined,
    0,
  ]);

  const { run_id: next } = await project.json('run');
  await expect
    .poll(async () => (await queues()).map(({ name }) => name))
    .toEqual([`cycles-${next}`, `landings-${next}`]);
  await page.click('text=Queues');
  await page.getByText(`cycles-${next}`).first().waitFor();
  expect(faults).toEqual([]);

  await page.goto(url);
  await see('.card');
  await stop();
  await see('[role=alert]', 'No answer');
});

test("a link opens a team's candidates side by side, each with its diff and its pick line", async () => {
  const agent = (name: string) => ({
    command: ['sh', '-c', `[ $SLUICE_ROLE = implementer ] && echo ${name} > by.txt; echo '{"verdict": "pass"}'`],
  });
  const team = { agents: { one: agent('one'), two: agent('two') }, agent_mix: { one: 1, two: 1 } };
  const project = createProject({ config: { ...team, runner: 'team', write_agent: 'auto', read_agent: 'auto' } });
  expect(await project.json('run')).toMatchObject({ deferred_task_ids: ['t1'] });
  const { page, see } = await openBoard(project, '#task=t1');
  await see('.line.added', 'one');
  await see('.line.added', 'two');
  expect(await page.locator('.command code').allTextContents()).toEqual(['sluice pick t1 1', 'sluice pick t1 2']);
  const [left, right] = await Promise.all([0, 1].map((n) => page.locator('.candidates section').nth(n).boundingBox()));
  expect(right.y).toBe(left.y);
  expect(right.x).toBeGreaterThan(left.x + left.width);
});

test('among 2,000 tasks one is found by keyboard, and its 100 MB log is followed', async () => {
  const project = createProject({ tasks: someTasks(2000) });
  const { page, see } = await openBoard(project, '#tab=log');
  mkdirSync(project.folder('logs'), { recursive: true });
  const log = join(project.folder('logs'), 't1999.log');
  writeFileSync(log, '');
  truncateSync(log, 100e6);
  appendFileSync(log, `\nan early line\n${'a line of output\n'.repeat(5000)}the last line\n`);

  await see('.cell');
  expect(await page.locator('.cell').count()).toBe(2000);
  await page.keyboard.press('/');
  await page.keyboard.type('t1999');
  await page.keyboard.press('Enter');
  await see('.log', 'the last line');
  appendFileSync(log, 'one more\n');
  await see('.log', 'one more');
  await page.click('text=Earlier');
  await see('.log', 'an early line');
});
