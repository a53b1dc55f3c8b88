import { z } from 'zod';
import { commitId } from '../protocol/work.ts';

/**
 * A worker that does not share the producer's clone asks for commits on the `wants` stream. The producer pushes one
 * answer to the list `keys.bundle(id)`: a bundle, or REFUSAL and then the reason.
 */
export const wantSchema = z.object({ id: z.uuid(), wanted: z.array(commitId), known: z.array(commitId) });
export type Want = z.infer<typeof wantSchema>;

export const REFUSAL = '!';
