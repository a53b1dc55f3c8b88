#!/usr/bin/env node
import { UserError } from '#shared/errors';
import { printable } from '#shared/text';
import { runProgram } from './cli/program.ts';

// A reader that goes away, as in `sluice run | head`, must not end a run.
for (const stream of [process.stdout, process.stderr]) stream.on('error', () => {});

const exitCode = await runProgram(process.argv).catch((error: unknown) => {
  const isUsers = error instanceof UserError;
  const text =
    isUsers || !(error instanceof Error) ? String(isUsers ? error.message : error) : (error.stack ?? error.message);
  process.stderr.write(`sluice: ${printable(text)}\n`);
  return isUsers ? 2 : 1;
});
// Connections to a Redis that is down would keep the process alive.
await Promise.all([process.stdout, process.stderr].map((stream) => new Promise((done) => stream.write('', done))));
process.exit(exitCode);
