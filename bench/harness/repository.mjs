import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { scratchFolder } from './folders.mjs';

export const FILES_PER_FOLDER = 100;
const LINES_PER_FILE = 32;

const templates = new Map();

/** A packed, bare repository of distinct 2 KB files. It is made once, and every contestant clones it. */
export function templateOf(fileCount, env) {
  if (!templates.has(fileCount)) {
    const cwd = scratchFolder('template');
    execFileSync('git', ['init', '--quiet', '--bare', '--initial-branch=main'], { cwd, env });
    // With no deltas, as between the unrelated files of a real project.
    execFileSync('git', ['fast-import', '--quiet', '--depth=0'], { cwd, env, input: importStream(fileCount) });
    templates.set(fileCount, cwd);
  }
  return templates.get(fileCount);
}

function importStream(fileCount) {
  const data = (text) => `data ${text.length}\n${text}\n`;
  const parts = [`commit refs/heads/main\ncommitter Bench <bench@example.com> 1700000000 +0000\n${data('Start')}`];
  for (let index = 0; index < fileCount; index++) {
    const path = `src/${Math.floor(index / FILES_PER_FOLDER)}/file-${index}.js`;
    parts.push(`M 100644 inline ${path}\n${data(sourceText(index))}`);
  }
  return Buffer.concat(parts.map((part) => Buffer.from(part)));
}

/** Compresses about as well as source code does. */
function sourceText(index) {
  const noise = createHash('shake256', { outputLength: LINES_PER_FILE * 12 });
  const words = noise.update(String(index)).digest('hex').match(/.{24}/g);
  return words.map((word, line) => `export const constantNumber${line + 10}Value = '${word}';\n`).join('');
}
