import { rmSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { INSTALLERS, link, toolsBin } from './installers.mjs';
import { PROGRAMS } from './programs.mjs';
import { fail, outputOf, say, which } from './shell.mjs';

/** Installs the programs for these purposes that are missing or too old, and puts .tools/bin on PATH. */
export function installPrograms(purposes) {
  process.env.PATH = toolsBin + delimiter + process.env.PATH;
  const isNeeded = ({ for: purpose, only = process.platform }) =>
    purposes.includes(purpose) && only === process.platform;
  let missing = PROGRAMS.filter(isNeeded).filter((program) => !findOrLink(program));

  for (const installer of INSTALLERS) {
    const offered = missing.filter((program) => program[installer.column] && (installer.takes?.(program) ?? true));
    if (offered.length === 0 || !installer.isUsable()) continue;
    const packages = offered.map((program) => program[installer.column]);
    say(`installing ${packages.join(', ')} ${installer.how}`);
    installer.install(packages, offered);
    missing = missing.filter((program) => !findOrLink(program));
  }

  if (missing.length > 0) {
    const names = missing.map(({ names: [name], atLeast }) => (atLeast ? `${name} ${atLeast} or later` : name));
    fail(`could not install ${names.join(', ')} with apt, brew or micromamba. Put that on PATH and try again.`);
  }
}

function findOrLink(program) {
  const [first] = program.names;
  // A link of ours that no longer works would hide a program that does.
  const ours = join(toolsBin, first);
  if (works(program, ours)) return true;
  rmSync(ours, { force: true });

  if (program.names.some((name) => works(program, name))) return true;
  const other = program.elsewhere?.find((name) => works(program, name));
  if (other) link(first, which(other));
  return Boolean(other);
}

function works({ version = '--version', atLeast }, name) {
  const output = outputOf([name, version]);
  if (output === undefined || !atLeast) return output !== undefined;
  return (/\d+\.\d+/.exec(output)?.[0] ?? '0').localeCompare(atLeast, 'en', { numeric: true }) >= 0;
}
