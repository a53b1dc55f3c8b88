import type { Task } from '../backlog.ts';
import { lineageOf, plainHeading, type Section } from '../syntax/outline.ts';

const CRITERIA =
  /^(?:[\d.]+\s+)?(?:\S+\s+){0,3}(?:(?:acceptance|success|exit|completion|done) criteria|definition of done|done when|success metrics)\s*(?:$|[:：(\p{Pd}]|for\b|checklist|[^\p{L}\s])|^(?:acceptance|AC):?$/iu;
const EXCLUDED = /^(?:[\d.]+\s+)?(?:non[- ]?goals|out[- ]of[- ]scope)\b/i;
const STAGE =
  /^(?:[\d.]+\s+)?(?:(phase|step|stage|priority|milestone|sprint|wave|week|iteration)\s*(?:#|P(?=\d))?(\d+(?:\.\d+)*|(?:[A-Z]|[IVX]+|one|two|three|four|five|six|seven|eight|nine|ten)\b)|(P)(\d)\b)/i;

/** Answers once per section, from its own heading and the answer for its parent. */
function inherited<Answer>(decide: (section: Section, outer: Answer | undefined) => Answer) {
  const answers = new WeakMap<Section, Answer>();
  return function answerFor(section: Section): Answer {
    if (!answers.has(section)) answers.set(section, decide(section, section.parent && answerFor(section.parent)));
    return answers.get(section) as Answer;
  };
}

export const isCriteria = ({ heading }: Section): boolean => CRITERIA.test(plainHeading(heading));

export const holdsTasks = inherited<boolean>(
  (section, outer = true) => outer && !isCriteria(section) && !EXCLUDED.test(plainHeading(section.heading)),
);

/** The section whose tasks run one after the other, if a heading asks for that. */
export const chainOf = inherited<Section | undefined>((section, outer) => {
  if (/(?<!non-|not )\b(?:sequential(?:ly)?|in (?:this )?order(?! to))\b/i.test(section.heading))
    return outer ?? section;
  return /\bparallel\b/i.test(section.heading) ? undefined : outer;
});

const stageSectionOf = inherited<Section | undefined>((section, outer) =>
  STAGE.test(plainHeading(section.heading)) ? section : outer,
);

/** Stages run in file order, or by their numbers where those tell them all apart. */
export function stagesOf(sections: Section[]): (section: Section) => Task['stage'] {
  const found = [...new Set(sections.flatMap((section) => stageSectionOf(section) ?? []))].map((section) => {
    const [, word, number, letter, digit] = STAGE.exec(plainHeading(section.heading)) ?? [];
    return { section, word: (word ?? letter)?.toLowerCase(), number: Number((number ?? digit)?.match(/^\d+$/)?.[0]) };
  });
  const isNumbered =
    new Set(found.map(({ number }) => number)).size === found.length &&
    found.every(({ word, number }) => word === found[0]?.word && !Number.isNaN(number));
  if (isNumbered) found.sort((one, other) => one.number - other.number);
  const stages = new Map(found.map(({ section }, index) => [section, { index, name: plainHeading(section.heading) }]));
  return (section) => stages.get(stageSectionOf(section) ?? section);
}

export const isUnderCriteria = (section: Section): boolean => lineageOf(section).some(isCriteria);
