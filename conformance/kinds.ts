const READ = ['get', 'list', 'watch'];
const WRITE = ['create', 'update', 'patch', 'delete'];

export const isKyvernos = ({ apiVersion }) => /(^|\.)kyverno\.io\//.test(apiVersion);

/** Whether a type's kind or resource is a word anywhere in `value`, expressions and templates included. */
export function namedIn(value) {
  const words = new Set(JSON.stringify(value).replaceAll('\\n', ' ').match(/\w+/g));
  return ({ kind, resource }) => words.has(kind) || words.has(resource);
}

/**
 * The RBAC rules that a user would add for a case: rights to the kinds that its policies name. They give nothing on
 * Kyverno's own kinds or on Leases, and no reading of Namespaces, since the charts must grant those themselves.
 */
export function rightsFor(objects, catalog) {
  const brought = objects
    .filter(({ kind, spec }) => kind === 'CustomResourceDefinition' && spec?.names)
    .map(({ spec }) => ({ group: spec.group, kind: spec.names.kind, resource: spec.names.plural }));
  return [...catalog.preferred(), ...brought]
    .filter(namedIn(objects.filter(isKyvernos).map(({ spec }) => spec)))
    .filter(({ group, kind }) => !group.endsWith('kyverno.io') && kind !== 'Lease')
    .map(({ group, kind, resource }) => ({
      apiGroups: [group],
      resources: [resource],
      verbs: [
        ...(kind === 'Namespace' ? [] : READ),
        ...WRITE,
        // Generating a role or a binding hands out rights.
        ...(kind.endsWith('Role') && group === 'rbac.authorization.k8s.io' ? ['bind', 'escalate'] : []),
      ],
    }));
}

/**
 * A namespaced policy does only what the ClusterRole `edit` may, which is not to write LimitRanges. Some cases' do, so
 * an administrator would have added these rules to it.
 */
export function additionsToEdit(objects, catalog) {
  const namespaced = objects.filter(({ kind }) => /^(Policy$|Namespaced)/.test(kind));
  return rightsFor(namespaced, catalog).filter(({ resources }) => resources.includes('limitranges'));
}
