import { execFileSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { parse } from 'yaml';

export const FINDINGS = `{ findings { synced visibility unchecked { code message }
  nodes { id code severity summary remedy manifest next since sinceRecorded subjectCount subjects { kind namespace name } } } }`;

export const DRIFT = `query ($filter: DriftFilter, $first: Int! = 100, $after: String) {
  drift(filter: $filter, first: $first, after: $after) {
    synced visibility totalCount uncertainCount problems { code message } pageInfo { hasNextPage endCursor }
    nodes { id state uncertain policyName rule cause resource { kind namespace name } trigger { kind name } changes { path before after } } } }`;

export const REGENERATE = `mutation ($input: RegenerateInput!) { regenerate(input: $input) { results { outcome error { code message } } } }`;

/** Questions about the findings of one client. */
export function findingsOf(client) {
  const all = async () => (await client().field(FINDINGS)).nodes;
  const grave = async () => (await all()).filter(({ severity }) => severity !== 'INFO');
  return {
    all,
    grave,
    /** Waits until a finding of this code needs attention, and its summary fits. */
    async named(code, summary = /./, timeout = 60_000) {
      let found;
      const look = async () => {
        const findings = await grave();
        found = findings.find((one) => one.code === code && summary.test(one.summary));
        return found ? code : findings.map((one) => `${one.code}: ${one.summary}`);
      };
      await expect.poll(look, { timeout }).toBe(code);
      return found;
    },
    cleared: (timeout = 90_000) =>
      expect
        .poll(async () => (await grave()).map(({ code, summary }) => `${code}: ${summary}`), { timeout })
        .toEqual([]),
  };
}

export const manifestOf = ({ manifest }) => parse(manifest);

/** An authority, and a certificate for 127.0.0.1 that it signed and that is good for this many days. */
export function certificatesFor(days) {
  const folder = mkdtempSync(join(tmpdir(), 'kygraph-certificates-'));
  const openssl = (line) => execFileSync('openssl', line.split(' '), { cwd: folder, stdio: 'pipe' });
  try {
    writeFileSync(join(folder, 'extensions'), 'subjectAltName=IP:127.0.0.1');
    openssl('req -x509 -newkey rsa:2048 -nodes -keyout ca.key -out ca.crt -subj /CN=authority -days 365');
    openssl('req -newkey rsa:2048 -nodes -keyout tls.key -out tls.csr -subj /CN=webhook');
    openssl(
      `x509 -req -in tls.csr -CA ca.crt -CAkey ca.key -set_serial 1 -extfile extensions -out tls.crt -days ${days}`,
    );
    const [ca, caKey, cert, key] = ['ca.crt', 'ca.key', 'tls.crt', 'tls.key'].map((name) =>
      readFileSync(join(folder, name), 'utf8'),
    );
    return { ca, caKey, cert, key };
  } finally {
    rmSync(folder, { recursive: true });
  }
}
