import { rulesAllow, rulesCover } from '../../kube/access/rbac.js';
import type { Action } from '../../kube/access/subject-review.js';
import { identityOf } from '../../kube/object.js';
import { resourceName } from '../../kube/resource-type.js';
import { asRecords, type JsonRecord } from '../../runtime/json.js';
import { PolicyError, type Write } from '../plan/plan.js';
import type { EngineReader, PolicyRole } from '../reader.js';
import { textAt } from '../values/record.js';

const RBAC = 'rbac.authorization.k8s.io';

export class RoleRefusal extends PolicyError {}

function refusal({ name }: PolicyRole, what: string): PolicyError {
  return new RoleRefusal(`a namespaced policy may do only what the ClusterRole ${name} may, and that ${what}`);
}

function rulesOfRole(role: PolicyRole): readonly JsonRecord[] {
  const rules = role.rules;
  if (!rules) throw refusal(role, 'does not exist');
  return rules;
}

/** Throws unless the role allows the action, or the same with one of `otherVerbs`. */
export function checkRole(role: PolicyRole | undefined, action: Action, ...otherVerbs: string[]): void {
  if (!role || [action.verb, ...otherVerbs].some((verb) => rulesAllow(rulesOfRole(role), { ...action, verb }))) return;
  const target = [resourceName(action), action.subresource].filter(Boolean).join('/');
  throw refusal(role, `may not ${action.verb} ${target}`);
}

/** The API server would check a grant against kygraph's rights, so it is checked here against the role's. */
async function checkGrant(role: PolicyRole, reader: EngineReader, kind: string, object: JsonRecord): Promise<void> {
  const held = rulesOfRole(role);
  const { namespace, name: own } = identityOf(object);
  const isBinding = kind === 'RoleBinding';
  const isClusterRole = isBinding && textAt(object, 'roleRef', 'kind') === 'ClusterRole';
  const name = isBinding ? textAt(object, 'roleRef', 'name') : own;
  const resource = isClusterRole ? 'clusterroles' : 'roles';
  if (rulesAllow(held, { verb: isBinding ? 'bind' : 'escalate', group: RBAC, resource, name })) return;
  const roles = reader.catalog.find({ group: RBAC, resource: 'roles' });
  const source = isBinding && !isClusterRole ? roles && (await reader.get(roles, namespace, name)) : object;
  const granted = isClusterRole ? await reader.clusterRoleRules?.(name) : source && asRecords(source.rules);
  if (!granted || !rulesCover(held, granted)) throw refusal(role, `does not have all that the ${kind} would grant`);
}

/** `earlier` are the plan's writes before this one. */
export async function checkWrite(
  role: PolicyRole,
  reader: EngineReader,
  write: Write,
  earlier: readonly Write[],
): Promise<void> {
  const { type, action: verb } = write;
  const { group, resource } = type;
  const name = verb === 'create' ? undefined : identityOf(write.before).name;
  const subresource = verb === 'update' ? write.subresource : undefined;
  checkRole(role, { verb, group, resource, name, subresource }, ...(verb === 'update' ? ['patch'] : []));
  if (group !== RBAC || verb === 'delete') return;
  // A binding can name a Role that the same plan makes.
  const get: EngineReader['get'] = async (wanted, namespace, roleName) => {
    const made = earlier.find(
      (other) => other.type === wanted && other.action !== 'delete' && identityOf(other.object).name === roleName,
    );
    return made && made.action !== 'delete' ? made.object : reader.get(wanted, namespace, roleName);
  };
  await checkGrant(role, { ...reader, get }, type.kind, write.object);
}
