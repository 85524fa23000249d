import { expect, onTestFinished, test, vi } from 'vitest';
import { ApiError } from '../../src/kube/errors.js';
import { childController } from '../../src/runtime/abort.js';
import { sleep, systemClock } from '../../src/runtime/clock.js';
import { Pacer } from '../../src/runtime/queues/pacer.js';
import { WorkQueue } from '../../src/runtime/queues/work-queue.js';
import { manualClock } from '../support/clock.js';

function start(handle, workers = 2) {
  const clock = manualClock(0);
  const [calls, givenUp] = [[], []];
  const queue = new WorkQueue({
    clock,
    workers,
    maxAttempts: 4,
    backoff: { firstMs: 1000, longestMs: 60_000 },
    handle: async (key) => {
      calls.push([key, clock.now()]);
      await handle(key, clock, queue);
    },
    onGiveUp: (key) => givenUp.push(key),
  });
  const lifetime = new AbortController();
  onTestFinished(() => lifetime.abort());
  return { clock, queue, calls, givenUp, lifetime, done: queue.run(lifetime.signal) };
}

test('a key that is added while it is handled runs once more, and never beside itself', async () => {
  const { clock, queue, calls } = start((_, clock) => sleep(clock, 10));
  for (const key of 'aaabc') queue.add(key);
  await clock.advance(100);
  expect(calls).toEqual([
    ['a', 0],
    ['b', 0],
    ['c', 10],
    ['a', 10],
  ]);
  expect(queue.depth).toBe(0);
});

test('failures back off, are counted, and end, even when the handler adds its own key', async () => {
  const { clock, queue, calls, givenUp } = start((key, _, queue) => {
    if (calls.length < 4) queue.add(key);
    throw new Error('no');
  });
  queue.add('a');
  await clock.advance(60_000);
  const waits = calls.slice(1).map(([, at], index) => (at - calls[index][1]) / (1000 * 2 ** index));
  expect(waits.map((share) => share >= 0.5 && share <= 1)).toEqual([true, true, true]);
  expect(givenUp).toEqual(['a']);
});

test('Retry-After is honoured', async () => {
  const { clock, queue, calls } = start(() => Promise.reject(new ApiError(429, {}, 30)));
  queue.add('throttled');
  await clock.advance(31_000);
  expect(calls).toEqual([
    ['throttled', 0],
    ['throttled', 30_000],
  ]);
});

test('when it is told to end, it starts nothing more and waits for what is under way', async () => {
  const { clock, queue, calls, lifetime, done } = start((_, clock) => sleep(clock, 10), 1);
  const ended = vi.fn();
  void done.then(ended);
  for (const key of 'ab') queue.add(key);
  await clock.advance(5);
  lifetime.abort();
  await clock.advance(1);
  expect(ended).not.toHaveBeenCalled();
  await clock.advance(100);
  expect([calls.length, ended.mock.calls.length]).toEqual([1, 1]);
});

test('a pacer lets waiters through at its rate, and an aborted one takes no turn', async () => {
  const clock = manualClock();
  const pacer = new Pacer(clock, 10);
  const [staying, leaving] = [childController(), childController()];
  let passed = 0;
  for (let index = 0; index < 100; index++) void pacer.turn(leaving.signal);
  for (let index = 0; index < 100; index++) void pacer.turn(staying.signal).then(() => passed++);
  leaving.abort();
  await clock.advance(2000);
  expect(passed).toBe(20);
});

test('ninety days from now is not now', () => {
  vi.useFakeTimers();
  onTestFinished(() => vi.useRealTimers());
  const fire = vi.fn();
  systemClock.after(90 * 86_400_000, fire);
  vi.advanceTimersByTime(90 * 86_400_000 - 1);
  expect(fire).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1);
  expect(fire).toHaveBeenCalledOnce();
});
