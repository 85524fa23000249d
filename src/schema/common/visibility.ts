import { builder } from '../builder.js';

export const VisibilityType = builder.enumType('Visibility', {
  description:
    "How much of an answer the caller's rights let them see. It does not tell whether anything is in fact hidden.",
  values: {
    FULL: { description: 'Nothing is left out for want of a right.' },
    PARTIAL: { description: 'The caller lacks a right to some of what was asked about, so there may be more.' },
    NONE: { description: 'The caller has a right to none of it, so an empty list or a zero says nothing.' },
  },
});

/** For the `visibility` field of any answer that is narrowed to what the caller may see. */
export const VISIBILITY = {
  type: VisibilityType,
  description: "Whether the caller's rights may hide part of this answer.",
} as const;
