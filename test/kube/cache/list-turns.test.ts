import { expect, onTestFinished, test, vi } from 'vitest';
import { ListTurns } from '../../../src/kube/cache/list-turns.js';

test('lists that hang keep the next one waiting for two seconds, and no longer', async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const turns = new ListTurns();
  for (let count = 0; count < 24; count++) void turns.take(() => new Promise(() => undefined));
  const list = vi.fn(() => Promise.resolve('listed'));
  const next = turns.take(list);
  await vi.advanceTimersByTimeAsync(1999);
  expect(list).not.toHaveBeenCalled();
  await vi.advanceTimersByTimeAsync(1);
  expect(await next).toBe('listed');
});
