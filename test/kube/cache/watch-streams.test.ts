import { PassThrough } from 'node:stream';
import { expect, test } from 'vitest';
import { WatchStreams } from '../../../src/kube/cache/watch-streams.js';

const event = (resourceVersion) => `${JSON.stringify({ type: 'ADDED', object: { metadata: { resourceVersion } } })}\n`;

function useStreams() {
  const streams = new WatchStreams();
  const connections = [];
  const open = async (from, signal) => {
    const body = new PassThrough();
    connections.push({ from, body, signal });
    return { body };
  };
  const listen = (from, { collection = 'pods', refuses } = {}) => {
    const [seen, lifetime] = [[], new AbortController()];
    const take = (line) => {
      const version = JSON.parse(line).object.metadata?.resourceVersion ?? 'error';
      if (version === refuses) throw new Error('refused');
      seen.push(version);
    };
    const end = streams.listen(collection, { from, open, opened() {}, event: take }, lifetime.signal);
    return { seen, end: end.catch(({ message }) => message), stop: () => lifetime.abort() };
  };
  const connected = (count) => expect.poll(() => connections.length).toBe(count);
  return { listen, connections, connected };
}

test('one connection starts at the oldest version, and each listener gets only what is new to it', async () => {
  const { listen, connections, connected } = useStreams();
  const [ahead, behind] = [listen('10'), listen('8')];
  await connected(1);
  expect(connections[0].from).toBe('8');
  connections[0].body.end(['9', '10', '11'].map(event).join(''));
  expect([await ahead.end, await behind.end]).toEqual(['ended', 'ended']);
  expect([ahead.seen, behind.seen]).toEqual([['11'], ['9', '10', '11']]);
});

test('other collections, and versions that cannot be ordered, are not shared', async () => {
  const { listen, connections, connected } = useStreams();
  for (const from of ['1', 'a', 'b']) listen(from);
  listen('1', { collection: 'secrets' });
  await connected(4);
  expect(connections.map(({ from }) => from)).toEqual(['1', 'a', 'b', '1']);
});

test("one listener's fault or stop is its own, and the last to leave closes the connection", async () => {
  const { listen, connections, connected } = useStreams();
  const [faulty, stopped, last] = [listen('1', { refuses: '2' }), listen('1'), listen('1')];
  await connected(1);
  stopped.stop();
  connections[0].body.write(event('2') + event('3'));
  expect([await faulty.end, await stopped.end]).toEqual(['refused', 'the watch was stopped']);
  expect([faulty.seen, stopped.seen, last.seen]).toEqual([[], [], ['2', '3']]);
  expect(connections[0].signal.aborted).toBe(false);
  last.stop();
  expect(connections[0].signal.aborted).toBe(true);
});

test('a newcomer ends the running connection, and its listeners are told to come back', async () => {
  const { listen, connections, connected } = useStreams();
  const first = listen('1');
  await connected(1);
  listen('5');
  expect(await first.end).toBe('regrouped');
  listen('1');
  await connected(2);
  expect(connections.map(({ from, signal }) => [from, signal.aborted])).toEqual([
    ['1', true],
    ['1', false],
  ]);
});
