import { checklist } from './checklist.ts';
import { queueMd } from './queue-md.ts';
import { specKit } from './spec-kit.ts';

export { parseOutline } from '../syntax/outline.ts';

/** The first that recognises a file reads it. */
export const markdownFormats = [queueMd, specKit, checklist];
