import { execFileSync, spawnSync } from 'node:child_process';
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { delimiter, join } from 'node:path';
import { afterAll, describe, expect, test } from 'vitest';
import { parse } from 'yaml';
import { findProgram } from '../../src/sandbox/binaries.js';
import { helm } from '../support/chart.js';

const promtool = findProgram('promtool', process.env.PATH.split(delimiter));
if (!promtool && process.env.REQUIRE_PROMTOOL) throw new Error('promtool is not on PATH');

const folder = mkdtempSync(join(tmpdir(), 'kygraph-alerts-'));
afterAll(() => rmSync(folder, { recursive: true }));

function render(template, values) {
  const args = ['template', 'kygraph', 'charts/kygraph', '--namespace', 'ops', '--values', '-'];
  const input = JSON.stringify(values);
  return parse(execFileSync(helm, [...args, '--show-only', `templates/${template}.yaml`], { input }).toString());
}

function runPromtool(args, files) {
  for (const [name, content] of Object.entries(files)) writeFileSync(join(folder, name), JSON.stringify(content));
  const { status, stdout, stderr } = spawnSync(promtool, args, { cwd: folder, encoding: 'utf8' });
  expect(status, stdout + stderr).toBe(0);
}

/** `series` has one value a minute. `firing` gives, by minute, the labels of every alert that fires then. */
function expectAlerts(series, firing, values = {}) {
  const { spec } = render('prometheus-rule', { prometheusRule: { enabled: true, ...values } });
  const tests = [
    {
      interval: '1m',
      input_series: Object.entries(series).map(([series, values]) => ({ series, values })),
      promql_expr_test: Object.entries(firing).map(([minute, alerts]) => ({
        expr: 'count by (alertname, severity, code, team) (ALERTS{alertstate="firing"})',
        eval_time: `${minute}m`,
        exp_samples: alerts.map((labels) => ({ labels: `{${labels}}`, value: 1 })),
      })),
    },
  ];
  runPromtool(['test', 'rules', 'tests.json'], {
    'rules.json': spec,
    'tests.json': { rule_files: ['rules.json'], tests },
  });
}

const of = (pod, namespace = 'ops') => `job="kygraph", namespace="${namespace}", instance="${pod}", pod="${pod}"`;
const findings = (pod, code, severity, namespace?) =>
  `kygraph_findings{${of(pod, namespace)}, code="${code}", severity="${severity}"}`;
const healthy = { [findings('a', 'policy-not-ready', 'warning')]: '0x60' };
const DOWN = 'alertname="KyvernoCriticalFinding", severity="critical", code="admission-controller-down"';
const ABSENT = 'alertname="KygraphAbsent", severity="warning"';

describe.runIf(helm && promtool)("the chart's alerts", () => {
  test('are silent on a healthy cluster, and about findings that only inform', () =>
    expectAlerts({ ...healthy, [findings('a', 'types-not-watched', 'info')]: '1x60' }, { 60: [] }));

  test('fire once for a critical finding that two replicas have, and clear with it', () =>
    expectAlerts(
      Object.fromEntries(
        ['a', 'b'].map((pod) => [findings(pod, 'admission-controller-down', 'critical'), '0 1 1 1 0']),
      ),
      { 1: [], 2: [DOWN], 4: [] },
    ));

  test('fire for a warning only when it has lasted', () =>
    expectAlerts(
      { [findings('a', 'missing-permission', 'warning')]: '2x30' },
      { 14: [], 15: ['alertname="KyvernoWarningFinding", severity="warning", code="missing-permission"'] },
    ));

  test('fire when no replica can make a check, and not while one can', () =>
    expectAlerts(
      {
        ...healthy,
        [`kygraph_findings_unchecked{${of('a')}}`]: '1x60',
        [`kygraph_findings_unchecked{${of('b')}}`]: '0x19 1x40',
      },
      { 19: [], 35: ['alertname="KygraphCannotCheck", severity="warning"'] },
    ));

  test("fire when this release's findings are no longer scraped, whatever another release reports", () =>
    expectAlerts(
      {
        [findings('a', 'policy-not-ready', 'warning')]: '0x4 stale',
        [findings('c', 'admission-controller-down', 'critical', 'other')]: '1x30',
      },
      { 9: [], 11: [ABSENT] },
    ));

  test('take a selector, a delay and labels for routing', () =>
    expectAlerts(
      { [findings('c', 'admission-controller-down', 'critical', 'other')]: '1x30' },
      { 2: [], 10: [`${DOWN}, team="platform"`] },
      { selector: 'namespace="other"', criticalFor: '3m', alertLabels: { team: 'platform' } },
    ));
});

describe.runIf(helm && promtool)("the chart's dashboard", () => {
  test("is in a ConfigMap that Grafana's sidecar picks up", () => {
    const { metadata, data } = render('dashboard', { grafanaDashboard: { enabled: true } });
    expect(metadata.labels.grafana_dashboard).toBe('1');
    expect(data['kygraph.json']).toBe(readFileSync('charts/kygraph/dashboard.json', 'utf8'));
  });

  test('has queries that Prometheus accepts', () => {
    const { panels } = JSON.parse(readFileSync('charts/kygraph/dashboard.json', 'utf8'));
    const rules = panels.flatMap(({ id, targets }) =>
      targets.map(({ expr }) => ({ record: `panel_${id}`, expr: expr.replace('$__rate_interval', '1m') })),
    );
    expect(rules).not.toEqual([]);
    runPromtool(['check', 'rules', 'panels.json'], { 'panels.json': { groups: [{ name: 'panels', rules }] } });
  });
});
