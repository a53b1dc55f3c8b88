import { UserError } from '#shared/errors';
import { type Settings, settingsSchema } from '#shared/settings/schema';

type Roles = Settings['roles'];

const reviews = (name: string): boolean => name !== 'implementer' && name !== 'planner';

/** Adds the roles that go without saying, and refuses a set under which some work would have no required review. */
export function completeRoles(roles: Roles, where: string): Roles {
  const misspelt = Object.keys(roles).find((name) => reviews(name) && /^(implement[eo]r|planner)$/i.test(name));
  if (misspelt) {
    const meant = /^p/i.test(misspelt) ? 'planner' : 'implementer';
    throw new UserError(`${where}: a role named "${misspelt}" would be a reviewer. Did you mean "${meant}"?`);
  }

  const namesReviewer = Object.keys(roles).some(reviews);
  const implied = settingsSchema.shape.roles.parse({ implementer: {}, ...(!namesReviewer && { reviewer: {} }) });
  const complete = { ...implied, ...roles };
  if (!Object.entries(complete).some(([name, role]) => reviews(name) && role.required && role.when.length === 0)) {
    throw new UserError(
      `${where}: roles has no required reviewer for all work. Add "reviewer: {}", with no "when" or "required: false".`,
    );
  }
  return complete;
}
