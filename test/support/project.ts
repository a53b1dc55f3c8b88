import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { execa } from 'execa';
import { onTestFinished } from 'vitest';
import { stringify } from 'yaml';
import { recordedServer, stopServer } from '#shared/redis/embedded-server';

export const SLUICE = join(import.meta.dirname, '../../dist/sluice.js');

export const APPROVE = `echo '{"verdict": "approved", "summary": "Fine.", "findings": []}'`;
export const REJECT = `echo '{"verdict": "needs-attention", "summary": "Not yet.", "findings": [{"severity": "blocker", "title": "Wrong", "body": "Fix it"}]}'`;
export const WRITE_A_FILE = 'echo "$SLUICE_TASK_ID" > "$SLUICE_TASK_ID.txt"';

/** Shell that waits until the test calls `project.signal(name)`, or another lane touches `$SHARED/name`. */
export const waitFor = (name: string) => `until [ -e "$SHARED/${name}" ]; do sleep 0.05; done`;

/** Tasks t1 to tN. */
export const someTasks = (count: number) =>
  Array.from({ length: count }, (_, index) => ({ id: `t${index + 1}`, title: `Task ${index + 1}` }));

export interface ProjectOptions {
  /** Written to tasks.yaml. `null` leaves the backlog to `files`. */
  tasks?: object[] | null;
  files?: Record<string, string>;
  /** Merged over the defaults of sluice.yaml: the scripted agent, a drain, and no sandbox. */
  config?: Record<string, unknown>;
  /** Shell scripts. They get the prompt in `$PROMPT`, and share the folder `$SHARED` with the test. */
  implementer?: string;
  reviewer?: string;
}

/** A real git repository with a backlog and a scripted agent. It is removed when the test ends. */
export function createProject(options: ProjectOptions = {}) {
  const { tasks = someTasks(1), files = {}, config = {} } = options;
  // Not the system's own temporary folder, which on macOS is too long for a socket.
  const scratch = realpathSync(mkdtempSync('/tmp/sluice-test-'));
  const shared = join(scratch, 'shared');
  const project = checkoutAt(scratch, 'repo', shared);
  const agent = join(shared, 'agent.sh');
  const script = ({ implementer = WRITE_A_FILE, reviewer = APPROVE }: ProjectOptions) =>
    writeFile(
      agent,
      `SHARED='${shared}'
PROMPT=$(cat)
echo "$SLUICE_ROLE $SLUICE_ROUND $SLUICE_TASK_ID" >> "$SHARED/lanes"
if [ "$SLUICE_ROLE" = implementer ]; then\n${implementer}\nelse\n${reviewer}\nfi\n`,
    );
  script(options);

  const defaults = { agents: { script: { command: ['sh', agent] } }, write_agent: 'script', read_agent: 'script' };
  const settings = { ...defaults, max_iterations: 0, sandbox: false, sandbox_writable: [shared], ...config };
  mkdirSync(project.root);
  project.git('init', '--quiet', '--initial-branch=main');
  project.commit({
    'sluice.yaml': stringify(settings),
    ...(tasks && { 'tasks.yaml': stringify({ tasks }) }),
    ...files,
  });

  const lanes = () =>
    (existsSync(join(shared, 'lanes')) ? readFileSync(join(shared, 'lanes'), 'utf8') : '').split('\n').filter(Boolean);
  return {
    ...project,
    scratch,
    shared,
    /** Replaces the agent's scripts. */
    script,
    /** Every lane that has started, as "role round task". */
    lanes,
    /** The task of each implementer lane that has started. */
    implemented: () => lanes().flatMap((lane) => /^implementer \d+ (.*)/.exec(lane)?.[1] ?? []),
    signal: (name: string) => writeFile(join(shared, name), ''),
    has: (name: string) => existsSync(join(shared, name)),
    readShared: (name: string) => readFileSync(join(shared, name), 'utf8'),
    /** Another machine: a clone with a HOME and a Sluice home of its own. */
    clone(name: string, ...flags: string[]) {
      const other = checkoutAt(scratch, name, shared);
      project.git('clone', '--quiet', ...flags, `file://${project.root}`, other.root);
      return other;
    },
  };
}

export type Project = ReturnType<typeof createProject>;

function checkoutAt(scratch: string, name: string, shared: string) {
  const root = join(scratch, name);
  const userHome = join(scratch, `${name}-user`);
  const home = join(scratch, `${name}-home`);
  const env: Record<string, string> = {
    PATH: process.env.PATH!,
    HOME: userHome,
    SLUICE_HOME: home,
    SHARED: shared,
    GIT_CONFIG_NOSYSTEM: '1',
  };
  writeFile(join(userHome, '.gitconfig'), '[user]\n\tname = Test\n\temail = test@example.com\n');
  const started: ReturnType<typeof execa>[] = [];
  const git = (...args: string[]) =>
    execFileSync('git', args, { cwd: root, env, encoding: 'utf8', stdio: 'pipe' }).trimEnd();
  const write = (files: Record<string, string>) =>
    Object.entries(files).forEach(([path, text]) => writeFile(join(root, path), text));

  /** Starts `sluice`. The result is also a promise of its end, and `said()` is its stderr so far. */
  function start(args: string[], more: { env?: Record<string, string>; cwd?: string } = {}) {
    const child = execa(process.execPath, [SLUICE, ...args], {
      cwd: more.cwd ?? root,
      env: { ...env, ...more.env },
      extendEnv: false,
      stdin: 'ignore',
      reject: false,
    });
    let said = '';
    child.stderr.on('data', (chunk) => (said += chunk));
    started.push(child);
    return Object.assign(child, { said: () => said });
  }

  // Hooks run in reverse, so clones are cleaned up before the repository that holds the scratch folder.
  onTestFinished(async () => {
    for (const child of started) child.kill('SIGKILL');
    await Promise.all(started);
    const server = existsSync(root) && existsSync(home) ? recordedServer(folder('redis')) : undefined;
    if (server) await stopServer(server);
    if (name === 'repo') await rm(scratch, { recursive: true, force: true, maxRetries: 10 });
  });

  /** A folder of this project under Sluice's home: "clone.git", "slots", "logs" or "redis". */
  const folder = (part: string) =>
    join(
      home,
      execFileSync('ls', [home], { encoding: 'utf8' })
        .split('\n')
        .find((one) => one !== 'sandbox')!,
      part,
    );

  return {
    root,
    home,
    userHome,
    env,
    folder,
    git,
    write,
    start,
    read: (path: string) => readFileSync(join(root, path), 'utf8'),
    commit(files: Record<string, string>, message = 'Change files') {
      write(files);
      git('add', '--all', '--', ...Object.keys(files).filter((path) => !isIgnored(path)));
      git('commit', '--quiet', '--message', message);
    },
    sluice: async (...args: string[]) => await start(args),
    /** Runs a command with --json, and gives its document with `exitCode` and `stderr` added. */
    async json(...args: string[]) {
      return documentOf(await start([...args, '--json']));
    },
    /** The ids of the tasks on a branch, oldest first. */
    landed: (branch = 'sluice/main') =>
      git('branch', '--list', branch)
        ? [...git('log', '--reverse', '--format=%B', branch).matchAll(/^Sluice-Task: (.*)/gm)].map((match) => match[1])
        : [],
  };

  function isIgnored(path: string) {
    try {
      return Boolean(git('check-ignore', '--', path));
    } catch {
      return false;
    }
  }
}

export function documentOf({ stdout, stderr, exitCode }: { stdout: unknown; stderr: unknown; exitCode?: number }) {
  if (!stdout) throw new Error(`sluice printed no JSON and exited with ${exitCode}:\n${String(stderr)}`);
  return { ...JSON.parse(stdout as string), exitCode, stderr };
}

export const taskIn = (report, id: string) => report.tasks.find((task) => task.id === id);

function writeFile(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
