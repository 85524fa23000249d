import { expect, test } from 'vitest';
import { learn } from '../../../src/controllers/writing/known-stops.js';
import { newResume } from '../../../src/controllers/writing/state-format.js';

const stopAt = (requestedAt) => ({ loopId: 'ttl/pods', requestedAt, reason: 'a', acknowledged: true });
const [first, second] = [stopAt(1), stopAt(2)];
const [firstResumed, secondResumed] = [newResume(first), newResume(second)];

/** The stop in force after seeing these versions, each a stored stop and the stored resumes. */
const after = (...versions) =>
  versions
    .reduce(
      (known, [stop, ...resumes]) => learn(known, new Map(stop && [[stop.loopId, { id: stop.loopId, stop }]]), resumes),
      undefined,
    )
    .records.get('ttl/pods')?.stop;

test('a stop that goes missing stays until it is resumed', () => {
  expect(after([first], [], [])).toBe(first);
  expect(after([first], [], [undefined, firstResumed])).toBeUndefined();
});

test('the resume of an earlier stop does not lift a later one', () =>
  expect(after([second], [undefined, firstResumed])).toBe(second));

test('a replica that missed a resume, a stop and another resume knows that none holds', () =>
  expect(after([first], [undefined, firstResumed, secondResumed])).toBeUndefined());

test('a stop that came back from a backup needs a resume of its own', () => {
  const restored = [[first], [undefined, firstResumed], [first]];
  expect(after(...restored, [undefined, firstResumed])).toBe(first);
  expect(after(...restored, [undefined, firstResumed, newResume(first)])).toBeUndefined();
});
