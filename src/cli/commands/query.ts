import {
  type DocumentNode,
  getOperationAST,
  GraphQLError,
  type GraphQLFormattedError,
  Kind,
  type OperationDefinitionNode,
  OperationTypeNode,
  parse,
  print,
  visit,
} from 'graphql';
import { readJson } from '../../formats/json-text.js';
import { SetupError } from '../../runtime/errors.js';
import { failureOf } from '../api/api.js';
import { ALL_CONTROLLERS } from '../api/loops.js';
import type { ControllerType } from '../api/operations.generated.js';
import { EXIT, type Exit, UsageError } from '../exit.js';
import { ONE_CLUSTER_FOR_A_CHANGE } from '../fleet/selection.js';
import { nameOfInput, readInput } from '../input.js';
import { NO_LOOPS_HERE } from '../manager/change.js';
import type { Session } from '../session.js';

export interface QueryFlags {
  readonly filename?: string;
  readonly var?: string[];
  readonly operation?: string;
}

/** By root field. One that is not here gets every controller, which is slower and never wrong. */
const NEEDS: readonly (readonly [RegExp, readonly ControllerType[]])[] = [
  [/^(__\w+|service|explainExpiry|history(Events)?)$/, []],
  [/^(globalContextEntr(y|ies)|previewTtl)$/, ['GLOBAL_CONTEXT']],
  [/^(policy|policies|policyEvents|inventory)$/, ['POLICY_CACHE']],
  [/^(matchPolicies|(compare|convert)Policies|migrations|check|impact(Events)?)$/, ['POLICY_CACHE', 'GLOBAL_CONTEXT']],
  [/^(resourceHash(es|Events)?|hashWatchers)$/, ['RESOURCE_HASH']],
  [/^staleReports$/, ['RESOURCE_HASH', 'RESULT']],
  [/^result(s|Summary|Events|Watchers)$/, ['RESULT']],
  [/^(expiringResource(s|Events)|ttlControllers|(postpone|cancel)Expiries)$/, ['TTL']],
  [/^(updateRequest(s|Events|Summary)?|(requeue|cancel)UpdateRequests)$/, ['UPDATE_REQUEST']],
];

function needsOf({ selectionSet }: OperationDefinitionNode): ControllerType[] {
  const needs = selectionSet.selections.flatMap((selection) => {
    const name = selection.kind === Kind.FIELD ? selection.name.value : '';
    return NEEDS.find(([pattern]) => pattern.test(name))?.[1] ?? ALL_CONTROLLERS;
  });
  return [...new Set(needs)];
}

/** Without a server these would be accepted, and then forgotten as the process ends. */
function refuseTheForgettable(session: Session, document: DocumentNode): void {
  visit(document, {
    Field({ name: { value } }) {
      if (!session.reachesLoops && /^(stop|resume|requeue)ControlLoops$/.test(value))
        throw new UsageError(NO_LOOPS_HERE);
      if (session.isLocal && /^(start|cancel)BulkRun$/.test(value))
        throw new UsageError(`${value} needs --server. Without one, use "requeue requests" or "cancel requests".`);
    },
  });
}

function variablesOf(
  { variableDefinitions = [] }: OperationDefinitionNode,
  pairs: readonly string[],
): Record<string, unknown> {
  const entries = pairs.map((pair): [string, unknown] => {
    const [, name = '', text = ''] = /^([^=]+)=(.*)$/s.exec(pair) ?? [];
    const declared = variableDefinitions.find(({ variable }) => variable.name.value === name);
    if (!declared) throw new UsageError(name ? `the operation declares no $${name}` : '--var takes name=value');
    if (/^(String|ID)!?$/.test(print(declared.type))) return [name, text];
    try {
      return [name, readJson(text)];
    } catch {
      if (/^\s*[[{]/.test(text)) throw new UsageError(`--var ${name} is not valid JSON`);
      return [name, text];
    }
  });
  return Object.fromEntries(entries);
}

export async function query(session: Session, argument: string | undefined, flags: QueryFlags): Promise<Exit> {
  if (argument !== undefined && flags.filename) throw new UsageError('give either a document or -f');
  const path = argument === '-' ? argument : flags.filename;
  const text = path ? await readInput(path, 'document', session.interrupted) : argument;
  if (text === undefined) throw new UsageError("give a document, such as '{ service { version } }', or -f");
  const placeOf = ({ locations: [place] = [] }: GraphQLFormattedError): string | undefined =>
    place && `${path ? nameOfInput(path) : 'query'}:${place.line}:${place.column}`;

  let document: DocumentNode;
  try {
    document = parse(text);
  } catch (error) {
    if (!(error instanceof GraphQLError)) throw error;
    return session.fail(new SetupError(error.message), placeOf(error.toJSON()));
  }
  const operation = getOperationAST(document, flags.operation);
  if (!operation) {
    const names = document.definitions.flatMap((node) =>
      node.kind === Kind.OPERATION_DEFINITION && node.name ? node.name.value : [],
    );
    throw new UsageError(`choose an operation with --operation (the document has: ${names.join(', ') || 'none'})`);
  }
  if (operation.operation === OperationTypeNode.MUTATION) {
    if (session.cluster !== undefined) throw new UsageError(ONE_CLUSTER_FOR_A_CHANGE);
    refuseTheForgettable(session, document);
  }
  const request = { query: text, variables: variablesOf(operation, flags.var ?? []), operationName: flags.operation };

  const isStream = operation.operation === OperationTypeNode.SUBSCRIPTION;
  if (isStream) session.follows();
  const { transport } = await session.connect(needsOf(operation));
  const results = isStream
    ? transport.subscribe(request, session.interrupted)
    : [await transport.execute(request, session.interrupted)];
  let exit: Exit = EXIT.ok;
  for await (const result of results) {
    await (isStream ? session.event(result) : session.answer(result, () => undefined));
    for (const error of result.errors ?? []) exit = session.fail(failureOf(error), placeOf(error));
    await session.out.drained();
  }
  return exit;
}
