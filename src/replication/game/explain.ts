import { type Audience, admits, EVERYWHERE } from '../../interest/audience.js';
import { admissionBy, type Relevance, type Sight } from '../../interest/relevance.js';

/** Whether a viewer sees an entity, and the rule that decides it. */
export type Explanation =
  | {
      readonly isVisible: true;
      readonly reason: 'owner' | 'channel' | 'parent' | 'global' | 'range';
    }
  | {
      readonly isVisible: false;
      readonly reason:
        | 'no viewer'
        | 'no entity'
        | 'mask'
        | 'parent'
        | 'private'
        | 'no position'
        | 'space'
        | 'range';
    };

/** Goes through the rules in the order in which `Relevance` applies them. */
export function explain(
  relevance: Relevance,
  sight: Sight | undefined,
  audience: Audience | undefined,
): Explanation {
  if (!sight) return { isVisible: false, reason: 'no viewer' };
  if (!audience) return { isVisible: false, reason: 'no entity' };
  if (audience.owner === sight.viewer) return { isVisible: true, reason: 'owner' };
  if (!admits(audience.mask, sight.mask)) return { isVisible: false, reason: 'mask' };
  if (admissionBy(audience, sight)) return { isVisible: true, reason: 'channel' };
  const isVisible = relevance.tierOf(sight, audience) < Infinity;
  if (audience.ancestors.some((access) => admissionBy(access, sight) !== undefined))
    return { isVisible, reason: 'parent' };
  const { place } = audience;
  if (place === EVERYWHERE) return { isVisible: true, reason: 'global' };
  if (!place) return { isVisible: false, reason: 'private' };
  if (!sight.place) return { isVisible: false, reason: 'no position' };
  if (place.space !== sight.place.space) return { isVisible: false, reason: 'space' };
  return { isVisible, reason: 'range' };
}
