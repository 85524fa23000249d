import fc from 'fast-check';
import { expect, onTestFinished, test, vi } from 'vitest';
import { sleep } from '../../src/runtime/clock.js';
import { Emitter } from '../../src/runtime/emitter.js';
import { FairGate } from '../../src/runtime/queues/fair-gate.js';
import { FairQueue } from '../../src/runtime/queues/fair-queue.js';
import { TimeSlice } from '../../src/runtime/time-slice.js';
import { WorkQueue } from '../../src/runtime/queues/work-queue.js';
import { manualClock } from '../support/clock.js';

function drained(items) {
  const queue = new FairQueue();
  for (const item of items) queue.add([item[0], item[1]], item);
  return Array.from(items, () => queue.take());
}

test('owners take turns, and so do the parts of one owner', () => {
  expect(drained(['ax1', 'ax2', 'ax3', 'ay1', 'bx1', 'bx2'])).toEqual(['ax1', 'bx1', 'ay1', 'bx2', 'ax2', 'ax3']);
});

test("every item comes once, and an owner's first is among the first of as many as there are owners", () => {
  const item = fc.tuple(fc.constantFrom(...'abcd'), fc.constantFrom(...'xy'));
  fc.assert(
    fc.property(fc.array(item), (pairs) => {
      const items = pairs.map((pair, index) => pair.join('') + index);
      const owners = new Set(items.map(([owner]) => owner));
      const taken = drained(items);
      expect(taken.toSorted()).toEqual(items.toSorted());
      expect(new Set(taken.slice(0, owners.size).map(([owner]) => owner))).toEqual(owners);
    }),
  );
});

test("a gate keeps an owner to its bound, and lets another past that owner's queue", async () => {
  const clock = manualClock(0);
  const gate = new FairGate({ inAll: 3, forEach: 2 });
  const starts = [];
  for (const owner of 'aaaabb')
    void gate.pass([owner, ''], () => (starts.push(`${owner}${clock.now()}`), sleep(clock, 10)));
  await clock.advance(100);
  expect(starts.sort()).toEqual(['a0', 'a0', 'a10', 'a10', 'b0', 'b10']);
});

test('rationed owners never hold every worker between two of them', async () => {
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  const [clock, started] = [manualClock(0), []];
  const handle = (key) => (started.push(key[0]), new Promise(() => undefined));
  const queue = new WorkQueue({
    clock,
    workers: 10,
    backoff: {},
    handle,
    shareOf: ([owner]) => [owner, ''],
    isRationed: () => true,
  });
  void queue.run(lifetime.signal);
  for (const owner of 'ab') for (let index = 0; index < 20; index++) queue.add(`${owner}${index}`);
  queue.add('c');
  await clock.advance(1);
  expect(started.join('')).toBe('aaaaabbbc');
});

test('a listener that throws does not keep the others from being called', () => {
  const [emitter, later, { signal }] = [new Emitter(), vi.fn(), new AbortController()];
  emitter.on(() => JSON.parse(''), signal);
  emitter.on(later, signal);
  expect(() => emitter.emit()).toThrow(SyntaxError);
  expect(later).toHaveBeenCalledOnce();
});

test('loops that share a time slice let other work in once for all of them', async () => {
  const slice = new TimeSlice();
  const order = [];
  const first = slice.next().then(() => order.push('first'));
  setImmediate(() => order.push('other'));
  await Promise.all([first, slice.next().then(() => order.push('second'))]);
  expect(order).toEqual(['first', 'second']);
});
