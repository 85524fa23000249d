/** Files that wait out faults and restarts, or run the demo, the chart or Kyverno's corpus: `npm run test:slow`. */
export const SLOW_FILES = [
  'test/chart/chart.test.ts',
  'test/cli/{demo,serve}.test.ts',
  'test/conformance/policies.test.ts',
  'test/controllers/triggers/{crashes,tenants,triggers}.test.ts',
  'test/controllers/writing/replicas.test.ts',
  'test/engine/convert/convert.test.ts',
  'test/fleet/{contexts,hub}.test.ts',
  'test/history/crashes.test.ts',
  'test/resolvers/history/history.test.ts',
  'test/kube/cache/{changing-cluster,random-faults,watch-faults}.test.ts',
  'test/resolvers/results/lost-reads.test.ts',
];
