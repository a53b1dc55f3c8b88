import { z } from 'zod';

const count = z.number().int().min(0);
const positive = z.number().int().min(1);
const amount = z.number().min(0);
const text = z.string().trim().min(1);
const name = z.string().regex(/^[A-Za-z0-9][\w-]*$/, 'expected a name of letters, digits, "-" and "_"');
const taskId = z.union([text, z.number().transform(String)]);

/** People write one item without brackets. */
const texts = z
  .union([z.array(text), text.transform((item) => [item])], 'expected text or a list of texts')
  .default([]);

const regularExpression = text.refine((source) => {
  try {
    return Boolean(new RegExp(source));
  } catch {
    return false;
  }
}, 'expected a regular expression');

export const EFFORTS = ['minimal', 'low', 'medium', 'high', 'xhigh', 'max'] as const;
export type Effort = (typeof EFFORTS)[number];

const roleSchema = z.strictObject({
  agent: name.optional().describe('The agent that plays this role, in place of write_agent or read_agent'),
  model: text.optional(),
  effort: z.enum(EFFORTS).optional(),
  prompt: text.optional().describe('A file with instructions for this role'),
  when: texts.describe('Review only work that changes a matching path'),
  required: z.boolean().default(true).describe('Whether the gate needs this role to pass'),
});

const commandAgentSchema = z.strictObject({
  command: z.array(z.string()).min(1).describe('The program and its arguments. The prompt arrives on stdin'),
  state: texts.describe("Folders that hold this agent's login and state, which it may write in the sandbox"),
});

const priceSchema = z.strictObject({ input: amount, cached_input: amount.optional(), output: amount });

/** Every setting and its default. Flags, environment variables, sluice.yaml and the JSON Schema all come from here. */
export const settingsSchema = z.strictObject({
  tasks: text.optional().describe('Path of the backlog, or github:<label>'),
  tasks_tag: text.optional().describe('The tag to run in a tagged Task Master file'),
  order: z.enum(['auto', 'strict', 'any']).default('auto').describe("The format's order, file order, or none"),
  together: z.array(z.array(taskId).min(2)).default([]).describe('Groups of tasks that run as one cycle'),

  max_iterations: z
    .union([count, z.enum(['infinite', 'unlimited']).transform(() => 0)], 'expected 0 or more, or "infinite"')
    .default(5)
    .describe('Completions in a wave; 0 or "infinite" drains the backlog'),
  max_attempts: count.optional().describe('Cycles in a wave; 3 times max_iterations unless set'),
  target_completed_count: count.optional().describe('Completions after which a wave or a drain ends'),
  max_consecutive_blockers: count.default(3).describe('Blockers in a row that stop the run; 0 is off'),
  max_wall_clock_seconds: amount.default(0).describe('Time budget of the run; 0 is unlimited'),
  task_wall_clock_seconds: amount.default(0).describe('Time budget of one cycle; 0 is unlimited'),
  timeout_seconds: amount.default(0).describe('Time budget of one lane; 0 is unlimited'),
  max_commands_per_session: count.default(0).describe('Shell commands that one lane may run; 0 is unlimited'),
  max_cost_usd: amount.default(0).describe('Spend guard in dollars; 0 is unlimited'),
  max_tokens: count.default(0).describe('Spend guard in tokens; 0 is unlimited'),
  allow_api_billing: z.boolean().default(false).describe('Let a drain bill an API key with no spend guard'),
  prices: z.record(text, priceSchema).default({}).describe('Dollars per million tokens, by model or agent'),

  concurrency: count.default(2).describe('Cycles at once on this worker (X); 0 starts no worker'),
  global_concurrency: positive.default(8).describe('Agents at once on all machines (M)'),
  runner: z.enum(['single', 'team', 'omc']).default('single').describe('Who attempts a task'),
  max_team_workers: positive.default(3).describe('The most candidates for one task (Y)'),
  omc_ack: z
    .boolean()
    .default(false)
    .describe("Accept that omc's workers run outside the sandbox and the spend guards"),
  parallelism_kill: z.boolean().default(false).describe('Run one task and one agent at a time'),

  write_agent: name.default('auto').describe('The agent that implements'),
  read_agent: name.default('auto').describe('The agent that plans and reviews'),
  agent_mix: z.record(name, amount).default({ claude: 5, codex: 5 }).describe('Weights by which auto picks agents'),
  agents: z.record(name, commandAgentSchema).default({}).describe('Any other CLI, as an agent'),
  roles: z
    .record(
      name,
      z.preprocess((role) => role ?? {}, roleSchema),
    )
    .prefault({ implementer: {}, reviewer: {} })
    .describe('The lanes of a cycle'),
  repairs: count.default(2).describe('Repair rounds in a cycle'),

  setup: texts.describe('Shell commands that prepare a slot'),
  setup_inputs: texts.describe('More files, beside lockfiles and manifests, whose change runs setup again'),
  copy: texts.describe('Ignored files that a slot needs; never committed'),
  keep: texts.describe("Ignored paths that survive a slot's reset"),
  validate: texts.describe('Shell commands that work has to pass'),
  validation: z.boolean().default(true).describe('Run the validation commands'),
  allow_commands: texts.describe("What a backlog's own validation commands may start with"),
  allow_red_base: z.boolean().default(false).describe('Start although validation fails on the base'),
  protected: texts.describe('Paths that a task may change only if its claim names them'),
  private_paths: texts.describe('Paths that no work may add or change'),
  private_patterns: z.array(regularExpression).default([]).describe('Regular expressions that no work may add'),

  sandbox: z.boolean().default(true).describe('Confine agents, setup and validation to their slot'),
  sandbox_network: z.boolean().default(true).describe('Let validation in the sandbox reach the network'),
  sandbox_writable: texts.describe('More paths that the sandbox may write'),

  lane_autotune: z.enum(['off', 'recommend', 'apply']).default('off').describe('Adjust the effort of slow lanes'),
  lane_autotune_k: z.number().gt(1).default(2).describe("Slow means this many times the agent's other lanes"),
  lane_autotune_fail_window: positive.default(3).describe('Runs over which failures are counted'),
  lane_autotune_fail_min_sample: positive.default(2).describe('Runs needed before failures count'),
  lane_autotune_fail_threshold: amount.max(1).default(0.5).describe('Failure rate above which a lane is strengthened'),
  lane_autotune_cooldown: count.default(2).describe('Cycles between two moves of one lane'),

  notify: text.optional().describe('A shell command that gets the report on stdin, or a webhook URL'),
  lease_seconds: z.number().min(1).default(15).describe('How long a silent process keeps its leases and permits'),
  min_free_disk_mb: count.default(500).describe('A worker takes no task with less free disk than this'),
  redis_url: z
    .string()
    .regex(/^rediss?:\/\//, 'expected a URL that starts with redis:// or rediss://')
    .optional()
    .describe('A shared Redis, in place of the embedded one'),
  project: name.optional().describe('Namespace in Redis; by default the same in every clone'),
  home: text
    .optional()
    .describe(
      'Folder for slots, logs and the embedded Redis; by default `$XDG_STATE_HOME/sluice` or `~/.local/state/sluice`',
    ),
});

export type Settings = z.output<typeof settingsSchema>;
export type Role = Settings['roles'][string];
export type CommandAgentSettings = Settings['agents'][string];

/** What travels with a run. The rest describes one machine, or can hold a secret. */
export const runSettingsSchema = settingsSchema.omit({
  concurrency: true,
  min_free_disk_mb: true,
  notify: true,
  redis_url: true,
  project: true,
  home: true,
});
export type RunSettings = z.output<typeof runSettingsSchema>;
