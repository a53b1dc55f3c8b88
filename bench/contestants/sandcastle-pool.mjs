// Does the tasks of tasks.json with sandcastle. A freed place in the pool takes the next task at once.
import { readFileSync } from 'node:fs';

const [library, atOnce] = process.argv.slice(2);
const { claudeCode, run } = await import(`${library}/dist/index.js`);
const { noSandbox } = await import(`${library}/dist/sandboxes/no-sandbox.js`);

const waiting = JSON.parse(readFileSync('tasks.json', 'utf8')).values();
await Promise.all(
  Array.from({ length: Number(atOnce) }, async () => {
    for (const task of waiting) await runTask(task);
  }),
);

async function runTask({ branch, prompt }, retries = 5) {
  try {
    const agent = claudeCode('script', { captureSessions: false });
    await run({ agent, sandbox: noSandbox(), prompt, branchStrategy: { type: 'branch', branch } });
  } catch (error) {
    // Parallel runs now and then collide on git's configuration file, or prune a worktree that is being added.
    if (retries === 0 || !/could not lock config|\.git\/worktrees\//.test(String(error))) throw error;
    await runTask({ branch, prompt }, retries - 1);
  }
}
