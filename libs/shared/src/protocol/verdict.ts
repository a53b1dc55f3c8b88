import { z } from 'zod';

export const findingSchema = z.object({
  severity: z.enum(['blocker', 'warning', 'info']),
  title: z.string(),
  body: z.string(),
});

export const verdictSchema = z.object({ verdict: z.string(), summary: z.string(), findings: z.array(findingSchema) });
export type Verdict = z.infer<typeof verdictSchema>;

const PASSING = new Set(['pass', 'passed', 'approved', 'ready-for-ship', 'done', 'clear']);

export const passes = (verdict: Verdict | undefined): boolean =>
  verdict !== undefined &&
  PASSING.has(verdict.verdict.trim().toLowerCase()) &&
  verdict.findings.every((finding) => finding.severity !== 'blocker');
