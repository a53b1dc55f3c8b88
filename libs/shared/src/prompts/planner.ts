import type { Brief } from '../protocol/jobs.ts';
import { bullets, document, section, taskSections } from './task-sections.ts';

const OPENING = `You are planning one task from a backlog. Another agent will implement it, with the task and your \
plan and nothing else. Read the repository, and change no file.`;

const WHAT_TO_WRITE = `Your last message is the plan. Keep it as short as the task allows, and name only files and \
functions that you have seen.

${bullets([
  'The files to change, and what changes in each, in order.',
  'Existing code to reuse, and the conventions to follow.',
  'The cases that are easy to miss, and the tests that would prove the work.',
  'Where the task is unclear, the reading that you would take, and why.',
])}`;

export const plannerPrompt = (task: Brief, instructions: string | undefined): string =>
  document(
    OPENING,
    ...taskSections(task),
    section('Paths that the work may change', bullets(task.claim)),
    section("This project's instructions", instructions),
    section('What to write', WHAT_TO_WRITE),
  );
