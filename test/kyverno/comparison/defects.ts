import { ALONE, BEHIND, REFERENCE } from './ways.js';

/** Kyverno fails this step of the case, whose check says what is right. */
const fails = (step) => [`${REFERENCE}: step ${step} failed`];
const inBoth = (...starts) => [ALONE, BEHIND].flatMap((way) => starts.map((start) => `${way}: ${start}`));
const kept = (object) => inBoth(`${object}: written, not absent or untouched`);
const labels = (object, ...keys) => inBoth(...keys.map((key) => `${object} metadata.labels.${key}`));
const TRIGGER_LABELS = ['generate.kyverno.io/trigger-namespace', 'generate.kyverno.io/trigger-uid'];

/**
 * Where the clusters may differ, because Kyverno is wrong. `title` is the defect's row in docs/reference/comparison.md.
 * For each case that shows it, `cases` says how the lines that `compare` gives begin. Each must occur, and
 * no other but those under `sometimes`.
 */
export const DEFECTS = [
  {
    title: 'Mutates existing objects that fail `matchConditions`',
    cases: {
      'mpol-match-conditions': [
        ...fails(3),
        ...inBoth('Service routes/bystander spec.selector.app: "bystander", not "waker"'),
      ],
    },
  },
  {
    title: 'Does not generate when an exception is lifted',
    cases: { 'exception-lifted': [...fails(5), ...kept('NetworkPolicy fenced-a/deny-ingress')] },
  },
  {
    title: 'Empties the output of a rule that has no `data`',
    cases: {
      'bare-service-account': [
        ...fails(6),
        ...inBoth('ServiceAccount tenant-a/deployer imagePullSecrets: [{"name":"registry"}], not nothing'),
      ],
    },
  },
  {
    title: 'Deletes a synchronised clone with its rule or policy',
    cases: {
      'generate-cpol-clone-sync-delete-policy': [...fails(6), ...kept('Secret myfoons/regcred')],
      'generate-cpol-clone-sync-delete-rule': [...kept('Secret myfoons/regcred')],
      'generate-pol-clone-sync-delete-rule': [...fails(7), ...kept('Secret default/newsecret')],
    },
  },
  {
    title: 'Stops synchronising output that an edited rule still asks for',
    cases: {
      'generate-cpol-clone-sync-cpol-clone-list-sync-update-source': labels(
        'Secret prod/image-secret',
        'generate.kyverno.io/policy-',
        'generate.kyverno.io/rule-name',
      ),
    },
  },
  {
    title: 'Overwrites an existing object that it did not make',
    cases: {
      'lib-kubeops-config-syncer-secret-generation-from-rancher-capi': ['step 10 failed', 'Secret kubed/kubed '].map(
        (start) => `${BEHIND}: ${start}`,
      ),
    },
    // The second trigger comes a moment after the policy. If the webhook hears of it, its request overwrites as Kyverno's does.
    sometimes: [`${BEHIND}: step 13 failed`],
  },
  {
    title: 'Loses track of a source whose name has over 63 characters',
    cases: {
      'generate-cpol-corner-clone-source-name-exceeds-63-characters': labels(
        'Secret production/regcred',
        'app.kubernetes.io/managed-by',
        'generate.kyverno.io/',
      ),
    },
  },
  {
    title: 'Drops all of the labels in `data` if one comes out as a number',
    cases: {
      'generate-foreach-cpol-data-sync-cpol-data-sync-update-policy': ['', '-new'].flatMap((suffix) =>
        labels(`NetworkPolicy foreach-ns-1/my-networkpolicy-0-foreach-ns-1${suffix}`, 'element', 'request.namespace'),
      ),
    },
  },
  {
    title: 'Names no trigger on what a GeneratingPolicy makes for a deletion',
    cases: {
      'cel-gpol-clone-nosync-generate-on-trigger-deletion': labels(
        'Secret clone-generate-on-trigger-deletion/clone-generate-on-trigger-deletion',
        ...TRIGGER_LABELS,
      ),
      'cel-gpol-data-nosync-generate-on-trigger-deletion': labels('NetworkPolicy home/default-deny', ...TRIGGER_LABELS),
    },
  },
];

export const expectedOf = (name) => DEFECTS.flatMap(({ cases }) => cases[name] ?? []);
export const toleratedOf = (name) => DEFECTS.flatMap(({ cases, sometimes = [] }) => (cases[name] ? sometimes : []));
