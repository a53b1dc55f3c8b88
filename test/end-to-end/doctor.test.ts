import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { ownPath } from '../support/programs.ts';
import { createProject } from '../support/project.ts';
import { freePort } from '../support/redis.ts';

const checksOf = (report) =>
  Object.fromEntries(report.checks.map(({ name, status, detail }) => [name, `${status}: ${detail}`]));
const like = (pattern: RegExp) => expect.stringMatching(pattern);

test('doctor proves a sound project in the sandbox, and starts no agent and moves no ref', async () => {
  const config = { sandbox: true, setup: 'touch built', validate: 'test -e built', notify: 'cat > "$SHARED/told"' };
  const project = createProject({ config });
  ownPath(project);
  const refs = project.git('for-each-ref');
  const report = await project.json('doctor', '--test-notify');
  expect(report.checks.filter(({ status }) => status !== 'ok')).toEqual([]);
  expect(report).toMatchObject({ ok: true, exitCode: 0 });
  expect(checksOf(report)).toMatchObject({ setup: 'ok: touch built', validation: 'ok: test -e built' });
  expect(JSON.parse(project.readShared('told')).event).toBe('test');
  expect(project.lanes()).toEqual([]);
  expect(project.git('for-each-ref')).toBe(refs);
});

test('doctor goes on after each failure, and gives its fix', async () => {
  const project = createProject({
    tasks: [{ title: 'A', validate: ['make check'] }],
    files: { '.githooks/pre-commit': '' },
    config: { read_agent: 'codex', validate: 'echo 2 failed; false', min_free_disk_mb: 1e12 },
  });
  ownPath(project);
  project.git('config', 'core.hooksPath', '.githooks');
  project.git('config', 'commit.gpgSign', 'yes');
  project.git('branch', 'sluice');
  const report = await project.json('doctor', '--redis', `redis://127.0.0.1:${await freePort()}`);
  expect(report).toMatchObject({ ok: false, exitCode: 2 });
  expect(checksOf(report)).toMatchObject({
    commits: like(/^warning.*no hooks \(pre-commit\).*`validate`.*not signed/s),
    backlog: like(/^failed.*allow_commands: \["make check"\]/s),
    disk: like(/^failed.*sluice clean/),
    'result branch': like(/^failed.*git branch -m/),
    redis: like(/^failed/),
    logins: like(/^failed.*npm install -g/s),
    sandbox: like(/^warning/),
    validation: like(/^failed.*\| 2 failed.*allow_red_base/s),
  });
});

test('doctor runs no command where the sandbox fails, and finds a spend guard that could never trip', async () => {
  const project = createProject({ config: { sandbox: true, setup: 'touch "$SHARED/ran"', max_tokens: 5 } });
  ownPath(project, { bwrap: 'exit 1', 'sandbox-exec': 'exit 1' });
  expect(checksOf(await project.json('doctor'))).toMatchObject({
    'spend guards': like(/^failed.*never trip/),
    sandbox: like(/^failed.*sandbox: false/),
    setup: like(/^skipped/),
  });
  expect(project.has('ran')).toBe(false);
});

test('doctor says when `setup` lacks a program', async () => {
  const project = createProject({ config: { setup: 'pnpm install', validate: 'true' } });
  ownPath(project);
  expect(checksOf(await project.json('doctor'))).toMatchObject({
    setup: like(/^failed.*put it on PATH/s),
    validation: like(/^skipped/),
  });
});

test('doctor places a mistake in the settings', async () => {
  const project = createProject({ config: { repair: 1 } });
  ownPath(project);
  expect(await project.sluice('doctor')).toMatchObject({
    exitCode: 2,
    stdout: like(/failed +settings +sluice.yaml:\d+.*"repairs"/),
  });
});

test('doctor and run refuse a git before 2.38', async () => {
  const git = execFileSync('sh', ['-c', 'command -v git'], { encoding: 'utf8' }).trim();
  const project = createProject();
  ownPath(project, { git: `case "$*" in *\\ version) echo git version 2.37.1 ;; *) exec '${git}' "$@" ;; esac` });
  const refusal = like(/needs git 2\.38 or later.*2\.37\.1/);
  expect(checksOf(await project.json('doctor')).git).toEqual(refusal);
  expect(await project.sluice('run')).toMatchObject({ exitCode: 2, stderr: refusal });
  expect(project.lanes()).toEqual([]);
});
