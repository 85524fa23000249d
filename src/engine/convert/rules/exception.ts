import { identityOf } from '../../../kube/object.js';
import { groupBy } from '../../../runtime/group-by.js';
import { asRecord, asRecords, type JsonRecord } from '../../../runtime/json.js';
import { covers } from '../../classic/applicability.js';
import { OPERATIONS } from '../../match/admission.js';
import { and } from '../cel/logic.js';
import { type Cel, FALSE, isFalse, isTrue } from '../cel/node.js';
import { printCel } from '../cel/print.js';
import { conditionsOf, surelyHolds } from '../expressions/conditions.js';
import { withEntries } from '../expressions/context.js';
import { fitsBlock } from '../match/filters.js';
import { requestNames } from '../match/request.js';
import { conditionOfCells, filteredAs } from '../match/selection.js';
import { cannot, requireOnly } from '../refusal.js';
import type { Origin } from '../source.js';
import { CEL_API_VERSION, type Twin, twinMetadata, twinName, withoutBlanks } from './twin.js';

/* A classic exception names rules, and a CEL one names whole policies. */

/** When an exception lifts a twin. */
function liftsCel(origin: Origin, exception: JsonRecord, twin: Twin): Cel {
  const spec = asRecord(exception.spec);
  const operations = OPERATIONS.filter((operation) => twin.cells.some((cell) => cell.operation === operation));
  const requests = {
    targets: [...new Set(twin.cells.map(({ target }) => target))],
    operations,
    isShifted: false,
    isMutating: twin.kind === 'MutatingPolicy',
  };
  const cells = twin.cells.flatMap((cell) => {
    const filtered = filteredAs(cell, requests);
    const rules = twin.units
      .flatMap(({ variants }) => variants)
      .filter((rule) => !isFalse(fitsBlock(rule.match, filtered)));
    const covered = rules.filter((rule) => covers(exception, origin.policy, rule));
    const condition = covered.length > 0 ? fitsBlock(spec.match, filtered) : FALSE;
    if (!isFalse(condition) && covered.length < rules.length)
      cannot(
        'ruleNames',
        'It names only some of the rules that become one policy. Give those a classic policy of their own first.',
      );
    return isFalse(condition) ? [] : { ...cell, condition };
  });
  if (cells.length === 0) return FALSE;
  const names = withEntries(requestNames(origin, requests), twin.units[0]?.rule.context);
  return and(conditionOfCells(cells, twin.cells), surelyHolds(conditionsOf(names, spec.conditions)));
}

/** The exceptions for one policy's twins, which are given with their manifests. */
export function convertException(
  origin: Origin,
  exception: JsonRecord,
  twins: ReadonlyMap<Twin, JsonRecord>,
): JsonRecord[] {
  const spec = asRecord(exception.spec);
  requireOnly(spec, ['exceptions', 'match', 'conditions', 'background'], 'spec.');
  const { name, namespace } = identityOf(exception);
  if (spec.background === false)
    origin.notes.add(`The exception ${name} is for admission alone. Its twin also counts in reports.`);
  const lifted = Array.from(twins, ([twin, manifest]) => ({ manifest, cel: liftsCel(origin, exception, twin) })).filter(
    ({ cel }) => !isFalse(cel),
  );
  if (lifted.length > 0 && origin.namespace && origin.namespace !== namespace)
    cannot('its namespace', 'An exception for a namespaced CEL policy must be in the namespace of that policy.');
  const groups = [...groupBy(lifted, ({ cel }) => cel.key).values()];
  const isOnly =
    groups.length === 1 && new Set(asRecords(spec.exceptions).map(({ policyName }) => policyName)).size === 1;
  return groups.map((same) => {
    const [{ cel, manifest }] = same;
    const policyRefs = same.map((each) => ({ name: identityOf(each.manifest).name, kind: each.manifest.kind }));
    return {
      apiVersion: CEL_API_VERSION,
      kind: 'PolicyException',
      metadata: twinMetadata(exception, twinName(name, isOnly ? '' : identityOf(manifest).name)),
      spec: withoutBlanks({
        policyRefs,
        matchConditions: isTrue(cel) ? [] : [{ name: 'match', expression: printCel(cel) }],
      }),
    };
  });
}
