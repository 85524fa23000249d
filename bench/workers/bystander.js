// Another tenant, in a process of its own: it queries, probes /healthz, and times its own policy's output.
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import https from 'node:https';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { answer } from './meter.js';

const [url, token, server, caFile, adminToken, namespace] = process.argv.slice(2);
const agent = new https.Agent({ keepAlive: true, ca: readFileSync(caFile) });
const query = `{ service { leader } resourceHashes(filter: { namespaces: ["${namespace}"] }, first: 10) { totalCount } }`;
const awaited = new Map();
let serial = 0;

async function toCluster(method, search, body) {
  const headers = { authorization: `Bearer ${adminToken}`, 'content-type': 'application/json' };
  const request = https.request(`${server}/api/v1/namespaces/${namespace}/configmaps${search}`, {
    method,
    agent,
    headers,
  });
  return (await once(request.end(body && JSON.stringify(body)), 'response'))[0];
}

createInterface(await toCluster('GET', '?watch=true&timeoutSeconds=86400')).on('line', (line) =>
  awaited.get(JSON.parse(line).object.metadata.name)?.(),
);

const PROBES = {
  async health() {
    if ((await (await fetch(`${url}/healthz`)).text()) !== 'ok\n') throw new Error('/healthz failed');
  },
  async query() {
    const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
    const { data, errors } = await (
      await fetch(`${url}/graphql`, { method: 'POST', headers, body: JSON.stringify({ query }) })
    ).json();
    if (errors || !data.service.leader)
      throw new Error(`a query failed, or the Lease was lost: ${JSON.stringify(errors)}`);
  },
  async output() {
    const name = `t${serial++}`;
    const made = new Promise((resolve) => awaited.set(`made-${name}`, resolve));
    (await toCluster('POST', '', { metadata: { name, labels: { trigger: 'yes' } } })).resume();
    await made;
    awaited.delete(`made-${name}`);
  },
};

answer('ready', {
  /** The milliseconds that each probe took. It ends the process if one fails. */
  async observe(ms) {
    const end = performance.now() + ms;
    const repeat = async ([name, probe]) => {
      const taken = [];
      for (let start = performance.now(); start < end; start = performance.now()) {
        await probe();
        taken.push(performance.now() - start);
        await delay(name === 'output' ? 400 : 20);
      }
      return [name, taken];
    };
    const results = Object.fromEntries(await Promise.all(Object.entries(PROBES).map(repeat)));
    (await toCluster('DELETE', '?labelSelector=trigger')).resume();
    return results;
  },
});
