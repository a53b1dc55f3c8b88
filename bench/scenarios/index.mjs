import { backlog } from './backlog.mjs';
import { commands } from './commands.mjs';
import { edits } from './edits.mjs';
import { fleet } from './fleet.mjs';
import { idle } from './idle.mjs';
import { install } from './install.mjs';
import { landing } from './landing.mjs';
import { large } from './large.mjs';
import { output } from './output.mjs';
import { permit } from './permit.mjs';
import { schedule } from './schedule.mjs';
import { small } from './small.mjs';

export const SCENARIOS = {
  small,
  large,
  install,
  schedule,
  landing,
  backlog,
  edits,
  fleet,
  permit,
  idle,
  output,
  commands,
};
