import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as pause } from 'node:timers/promises';
import { startKyvernoCluster } from '../../test/kyverno/support.js';
import { podSecurityPolicies } from '../../test/support/library.js';
import { report, usageOf, withCleanup } from '../measure.js';
import { createVariedPods } from '../varied-pods.js';
import { judgeOnce } from './results.js';

const POLL_MS = 2000;
const SIZES = { ClusterPolicy: 3000, ValidatingPolicy: 1000 };

/** Until the reports hold as many results of Pods as `total`. Their tables have the sums, so that asking costs little. */
async function reportsController(cluster, total) {
  const headers = { accept: 'application/json;as=Table;g=meta.k8s.io;v=v1' };
  const reported = async () => {
    const { columnDefinitions, rows } = await cluster.admin.get('/apis/wgpolicyk8s.io/v1alpha2/policyreports', {
      headers,
      query: { includeObject: 'None' },
    });
    const cell = ({ cells }, name) =>
      cells[columnDefinitions.findIndex((column) => column.name.toLowerCase() === name)];
    const sum = (...names) =>
      rows
        .filter((row) => cell(row, 'kind') === 'Pod')
        .reduce((all, row) => names.reduce((more, name) => more + cell(row, name), all), 0);
    return { total: sum('pass', 'fail', 'warn', 'error', 'skip'), fail: sum('fail') };
  };
  const start = performance.now();
  await cluster.kyverno.reports.start();
  let counts;
  while ((counts = await reported()).total < total) await pause(POLL_MS);
  const figures = { wallSeconds: (performance.now() - start) / 1000, ...usageOf(cluster.kyverno.reports), counts };
  await cluster.kyverno.reports.scale(0);
  return figures;
}

async function kyvernoApply(cluster, policies) {
  const file = join(cluster.plane.folder, 'policies.yaml');
  writeFileSync(file, policies.map((each) => JSON.stringify(each)).join('\n---\n'));
  const start = performance.now();
  const child = spawn(cluster.programs.cli, ['apply', file, '--cluster', '--kubeconfig', cluster.kubeconfig], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  let tail = '';
  child.stdout.on('data', (chunk) => (tail = (tail + chunk).slice(-1000)));
  await once(child, 'close');
  return { wallSeconds: (performance.now() - start) / 1000, passes: Number(/pass: (\d+)/.exec(tail)?.[1]) };
}

export async function kyvernoResults({ tiny, rounds, size }) {
  for (const [kind, usual] of Object.entries(SIZES)) {
    const [count, policies] = [
      size ?? (tiny ? 30 : usual),
      podSecurityPolicies(kind).map((each) => ({ ...each, apiVersion: each.apiVersion.replace(/v1\w+$/, 'v1') })),
    ];
    const figures = [];
    while (figures.length < rounds) {
      await withCleanup(async (keep) => {
        const cluster = await keep(startKyvernoCluster({ controllers: [] }));
        await createVariedPods(cluster, count);
        await cluster.applyAll(policies);
        const kygraph = await judgeOnce(cluster.kubeconfig);
        const cli = await kyvernoApply(cluster, policies);
        const reports = await reportsController(cluster, kygraph.counts.total);
        assert.equal(reports.counts.fail, kygraph.counts.fail);
        assert.ok(cli.passes >= kygraph.counts.pass, `the CLI counts ${cli.passes} passes`);
        figures.push({ kygraph, cli, reports });
      });
    }
    console.log(
      `\n${policies.length} policies of kind ${kind} over ${count} Pods that all differ: ${figures[0].kygraph.counts.total} results\n`,
    );
    const names = { wallSeconds: 'wall time', cpuSeconds: 'CPU time', peakMiB: 'peak RSS' };
    report(figures, {
      ...Object.fromEntries(
        Object.entries(names).map(([key, name]) => [
          `kygraph's ${name}, against the reports controller`,
          (round) => round.kygraph[key] / round.reports[key],
        ]),
      ),
      "kygraph's wall time, against kyverno apply": (round) => round.kygraph.wallSeconds / round.cli.wallSeconds,
      ...Object.fromEntries(
        ['kygraph', 'reports'].flatMap((who) =>
          Object.keys(names).map((key) => [`${who}, ${key}`, (round) => round[who][key]]),
        ),
      ),
      'kyverno apply, wallSeconds': (round) => round.cli.wallSeconds,
    });
  }
}
