import { setImmediate as nextTurn } from 'node:timers/promises';

/** A clock that moves only when it is told to. */
export function manualClock(start = 1_000_000) {
  let now = start;
  const timers = new Set();
  return {
    now: () => now,
    monotonic: () => now,
    after(ms, fire) {
      const timer = { at: now + Math.max(0, ms), fire };
      timers.add(timer);
      return () => timers.delete(timer);
    },
    async advance(ms) {
      const end = now + ms;
      for (;;) {
        await nextTurn();
        const [next] = [...timers].filter(({ at }) => at <= end).sort((a, b) => a.at - b.at);
        if (!next) break;
        timers.delete(next);
        now = next.at;
        next.fire();
      }
      now = end;
    },
  };
}

export const silentLog = { debug() {}, info() {}, warn() {}, error() {} };
