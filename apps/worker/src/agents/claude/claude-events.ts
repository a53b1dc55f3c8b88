import { z } from 'zod';

const count = z.number().nullish();

/** Input leaves out the cached tokens. */
const replyUsageSchema = z.object({
  input_tokens: count,
  cache_creation_input_tokens: count,
  cache_read_input_tokens: count,
  output_tokens: count,
});
export type ReplyUsage = z.infer<typeof replyUsageSchema>;

/** The tokens of a whole conversation, over all its models. */
export const modelUsageSchema = z
  .record(
    z.string(),
    z.object({ inputTokens: count, cacheCreationInputTokens: count, cacheReadInputTokens: count, outputTokens: count }),
  )
  .transform((models) =>
    Object.values(models)
      .flatMap((usage) => Object.values(usage))
      .reduce<number>((sum, tokens) => sum + (tokens ?? 0), 0),
  );

const blockSchema = z.object({
  type: z.string(),
  text: z.string().optional(),
  name: z.string().optional(),
  input: z.object({ command: z.string(), file_path: z.string(), pattern: z.string() }).partial().catch({}),
  /** A tool's output, unless it is an image or the like. */
  content: z.string().catch(''),
});
export type Block = z.infer<typeof blockSchema>;

const resultSchema = z.object({
  type: z.literal('result'),
  is_error: z.boolean(),
  terminal_reason: z.string().optional(),
  api_error: z.string().nullish(),
  api_error_status: count,
  result: z.string().nullish(),
  errors: z.array(z.string()).optional(),
  structured_output: z.unknown().optional(),
  subtype: z.string(),
  total_cost_usd: z.number(),
  modelUsage: modelUsageSchema,
});
export type Result = z.infer<typeof resultSchema>;

export const eventSchema = z.discriminatedUnion('type', [
  z.discriminatedUnion('subtype', [
    z.object({ type: z.literal('system'), subtype: z.literal('init'), session_id: z.guid(), model: z.string() }),
    z.object({ type: z.literal('system'), subtype: z.literal('api_retry'), error: z.string() }),
  ]),
  z.object({
    type: z.literal('stream_event'),
    event: z.discriminatedUnion('type', [
      z.object({ type: z.literal('message_start'), message: z.object({ usage: replyUsageSchema }) }),
      z.object({ type: z.literal('message_delta'), usage: replyUsageSchema }),
    ]),
  }),
  z.object({
    type: z.enum(['assistant', 'user']),
    message: z.object({ content: z.array(blockSchema) }),
    /** The class of an API failure, on a message that claude itself made up. */
    error: z.string().nullish(),
  }),
  z.object({
    type: z.literal('rate_limit_event'),
    rate_limit_info: z.object({ status: z.string(), resetsAt: count }),
  }),
  resultSchema,
]);
