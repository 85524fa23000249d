import type { KubeWriter } from '../kube/client/client.js';

export const REQUESTS = '/apis/kyverno.io/v2/namespaces/kyverno/updaterequests';

const ACCOUNT = 'system:serviceaccount:kyverno:kyverno-background-controller';

interface Pile {
  readonly name: string;
  readonly count: number;
  readonly policy: string;
  readonly rule: string;
  /** By default one of the example namespaces. */
  readonly trigger?: (index: number) => string;
  /** Without one, the request gets no status. */
  readonly status?: (namespace: string) => object;
}

const failed = (message: string): object => ({ state: 'Pending', retryCount: 1, message });
const QUOTA = { policy: 'add-default-quota', rule: 'quota' };

const FORBIDDEN: Pile = {
  ...QUOTA,
  name: 'forbidden',
  count: 70,
  status: (namespace) =>
    failed(
      `resourcequotas is forbidden: User "${ACCOUNT}" cannot create resource "resourcequotas" ` +
        `in API group "" in the namespace "${namespace}"`,
    ),
};

const PILES: readonly Pile[] = [
  FORBIDDEN,
  {
    ...QUOTA,
    name: 'preview',
    count: 24,
    trigger: (index) => `preview-${index}`,
    status: (namespace) => failed(`the trigger Namespace ${namespace} was not found`),
  },
  { ...QUOTA, name: 'unset', count: 11 },
  {
    name: 'bundle',
    count: 8,
    policy: 'copy-ca-bundle',
    rule: 'ca-bundle',
    status: () => failed('the clone source ConfigMap default/ca-bundle was not found'),
  },
  { name: 'retired', count: 4, policy: 'add-network-policy', rule: 'deny-all', status: () => ({ state: 'Pending' }) },
  {
    ...QUOTA,
    name: 'denied',
    count: 2,
    status: () => failed('admission webhook "budgets.finance.example" denied the request: the team has no budget'),
  },
];

export function generateRequest(name: string, { policy, rule } = QUOTA, namespace = 'shop'): object {
  const trigger = { apiVersion: 'v1', kind: 'Namespace', name: namespace };
  return {
    apiVersion: 'kyverno.io/v2',
    kind: 'UpdateRequest',
    metadata: { name },
    spec: {
      requestType: 'generate',
      policy,
      rule: '',
      resource: {},
      deleteDownstream: false,
      context: {},
      ruleContext: [{ rule, trigger, deleteDownstream: false }],
    },
  };
}

async function file(admin: KubeWriter, pile: Pile, index: number): Promise<void> {
  const name = `ur-${pile.name}-${index}`;
  const namespace = pile.trigger?.(index) ?? (index % 2 === 0 ? 'shop' : 'previews');
  await admin.create(REQUESTS, generateRequest(name, pile, namespace));
  if (pile.status) await admin.patch(`${REQUESTS}/${name}/status`, { status: pile.status(namespace) });
}

/** What a dead background controller would leave behind: requests that are stuck for six different causes. */
export async function fileStuckBacklog(admin: KubeWriter): Promise<void> {
  await Promise.all(
    PILES.map(async (pile) => {
      for (let index = 0; index < pile.count; index++) await file(admin, pile, index);
    }),
  );
}

/** Enough for the backlog to reach the examples' threshold, at which Kyverno would file no more. */
const MAX_ADDED = 28;

export async function growBacklog(admin: KubeWriter, round: number): Promise<void> {
  if (round < MAX_ADDED) await file(admin, FORBIDDEN, FORBIDDEN.count + round);
}
