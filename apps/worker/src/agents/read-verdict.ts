import { z } from 'zod';
import { findingSchema, type Verdict, verdictSchema } from '#shared/protocol/verdict';

const optionalText = z
  .string()
  .nullish()
  .transform((text) => text ?? '');

const reportedFinding = z.object({
  // "critical", "high" or no severity at all may well mean a blocker, so the gate stays shut.
  severity: z.string().trim().toLowerCase().pipe(findingSchema.shape.severity).catch('blocker'),
  title: optionalText,
  body: optionalText,
});

const reportedVerdict = z.object({
  verdict: z.string(),
  summary: optionalText,
  findings: z
    .array(reportedFinding)
    .nullish()
    .transform((findings) => findings ?? []),
});

/** What a reviewer answered, as a verdict. A malformed one is none. */
export const readVerdict = (answer: unknown): Verdict | undefined => reportedVerdict.safeParse(answer).data;

/** What a CLI with structured output is asked for. It names no draft, because claude refuses the current one. */
export const verdictJsonSchema = (): string =>
  JSON.stringify({
    ...z.toJSONSchema(verdictSchema.extend({ verdict: z.enum(['approved', 'needs-attention', 'blocked']) })),
    $schema: undefined,
  });
