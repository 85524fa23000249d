import { GRAVITIES, type Gravity, gravityOf } from '../../../formats/gravity.js';
import type { Link } from '../../api/link.js';
import { tokenOf } from '../../api/pasted-tokens.js';
import { describeFailure } from '../../api/request.js';
import { pageOf, sessionKeeper } from '../../api/session.js';
import {
  FleetDocument,
  type FleetFindingsFragment,
  FleetMemberDocument,
  type FleetMemberQuery,
  type FleetQuery,
} from '../../operations.generated.js';

export interface Standing {
  readonly name: string;
  readonly isCurrent: boolean;
  readonly gravity: Gravity;
  readonly findings: FleetFindingsFragment | null;
  /** Why there are no findings. */
  readonly why: string | undefined;
}

type Answer = Pick<Standing, 'findings' | 'why'>;

const MEMBER_MS = 8000;
const SIGN_IN = 'Open it to sign in.';

/** With the token that was pasted for that cluster, which the fleet's own query does not carry. */
async function askMember(name: string): Promise<Answer> {
  const token = tokenOf(pageOf(name));
  if (token === undefined) return { findings: null, why: SIGN_IN };
  try {
    const response = await fetch(`${location.origin}${pageOf(name)}/graphql`, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ query: String(FleetMemberDocument) }),
      signal: AbortSignal.timeout(MEMBER_MS),
    });
    const { data, errors } = (await response.json()) as { data?: FleetMemberQuery; errors?: { message: string }[] };
    return { findings: data?.findings ?? null, why: errors?.[0]?.message };
  } catch {
    return { findings: null, why: 'It gave no answer.' };
  }
}

export const countIn = ({ findings }: Standing, wanted: string): number =>
  findings?.nodes.filter(({ severity }) => severity === wanted).length ?? 0;

/** Gravest first. */
export async function loadStandings({ client }: Link): Promise<Standing[]> {
  const { data, error } = await client.query<FleetQuery>(String(FleetDocument), {}).toPromise();
  if (!data) throw new Error(error ? describeFailure(error) : 'kygraph gave no answer.');
  const isSignedIn = Boolean(sessionKeeper.current()?.signIn?.user);
  const standings = data.clusters.map(async ({ name, current, reachable, problem, findings }, index) => {
    const refusal = error?.graphQLErrors.find(({ path }) => path?.[1] === index);
    const needsToken = refusal?.extensions.code === 'UNAUTHENTICATED' && (!isSignedIn || tokenOf(pageOf(name)));
    const answer = needsToken ? await askMember(name) : { findings, why: problem?.message ?? refusal?.message };
    return { name, isCurrent: current, gravity: gravityOf(reachable, answer.findings), ...answer };
  });
  return (await Promise.all(standings)).sort(
    (a, b) =>
      GRAVITIES.indexOf(a.gravity) - GRAVITIES.indexOf(b.gravity) ||
      countIn(b, 'CRITICAL') - countIn(a, 'CRITICAL') ||
      countIn(b, 'WARNING') - countIn(a, 'WARNING'),
  );
}
