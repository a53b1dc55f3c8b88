import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { UserError } from '#shared/errors';
import { openCheckout } from '#shared/git/checkout';
import { printable } from '#shared/text';
import type { Perform } from '../cli/command.ts';
import { confirm } from '../cli/confirm.ts';
import { answer, say } from '../cli/output.ts';
import { readContext } from '../context.ts';
import { type Proposal, propose } from '../init/propose.ts';
import { settingsText } from '../init/settings-text.ts';
import { copySchema, schemaPathFor } from '../init/schema-link.ts';
import { settingsFilesIn } from '../settings/file.ts';

const FILE = 'sluice.yaml';

export const init: Perform = async (options) => {
  const [existing] = options.dryRun ? [] : settingsFilesIn((await openCheckout(process.cwd())).root);
  if (existing) {
    throw new UserError(
      `${existing} exists, and init never overwrites it. \`sluice init --dry-run\` prints a new one.`,
    );
  }
  const context = await readContext(options);
  const { checkout } = context;
  const found = await propose(context);
  const proposal = options.dryRun || !process.stdin.isTTY || !process.stderr.isTTY ? found : await askAbout(found);
  const text = settingsText(proposal, schemaPathFor(checkout));
  const path = join(checkout.root, FILE);
  if (!options.dryRun) {
    writeFileSync(path, text, { flag: 'wx' });
    copySchema(checkout);
  }

  const { settings, unconfirmed, agents, warnings } = proposal;
  if (!options.json) for (const warning of warnings) say(`warning: ${warning}`);
  const json = { path, written: !options.dryRun, settings, unconfirmed_commands: unconfirmed, agents, warnings, text };
  answer(options, json, () =>
    printable(options.dryRun ? text : `Wrote ${path}:\n\n${text.replace(/^(?=.)/gm, '  ')}\nNext: sluice doctor`),
  );
  return 0;
};

async function askAbout(proposal: Proposal): Promise<Proposal> {
  if (proposal.unconfirmed.length > 0) say("The backlog's tasks name commands for their validation.");
  const allowed: string[] = [];
  for (const start of proposal.unconfirmed) {
    if (await confirm(`Let it run commands that start with \`${start}\`?`)) allowed.push(start);
  }
  return {
    ...proposal,
    settings: { ...proposal.settings, allow_commands: [...proposal.settings.allow_commands, ...allowed] },
    unconfirmed: proposal.unconfirmed.filter((start) => !allowed.includes(start)),
  };
}
