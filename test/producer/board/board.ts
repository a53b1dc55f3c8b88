import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { request } from 'node:http';
import { createInterface } from 'node:readline';
import { text } from 'node:stream/consumers';
import { chromium } from 'playwright-core';
import type { Project } from '../../support/project.ts';

/** Starts `sluice board` on a free port, and gives the link that it prints. */
export async function startBoard(project: Project) {
  const child = project.start(['board', '--port', '0']);
  const [url] = await Promise.race([once(createInterface(child.stdout), 'line'), child.then(() => [])]);
  if (!url) throw new Error(`The board did not start:\n${child.said()}`);
  return { url: url as string, stop: () => (child.kill('SIGINT'), child) };
}

/** Unlike fetch, it sends any Host. */
export async function ask(url: string, options: { method?: string; headers?: Record<string, string> } = {}) {
  const [response] = await once(request(url, options).end(), 'response');
  return { status: response.statusCode, headers: response.headers, body: await text(response) };
}

export const launchChromium = () =>
  chromium.launch({
    executablePath: execFileSync('sh', ['-c', 'command -v chromium'], { encoding: 'utf8' }).trim(),
    args: ['--disable-gpu', '--disable-quic', '--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1'],
  });
