import { type ReactNode, type SyntheticEvent, useState } from 'react';
import { ask, BadInput } from '../../api/request.js';
import { useLoaded } from '../../api/use-loaded.js';
import { MatchDocument, PolicyChangesDocument } from '../../operations.generated.js';
import { choiceOf, choicesIn, listOf, setParams, useRoute } from '../../shell/route.js';
import { AsOf } from '../../ui/as-of.js';
import { choicesOf, Tabs } from '../../ui/filters.js';
import { Card } from '../../ui/layout.js';
import { objectNamed, valuesOf } from '../../ui/object-name.js';
import { Empty, Notice, Show } from '../../ui/states.js';
import { MatchAnswer } from './match-answer.js';
import { objectsIn } from './pasted-manifests.js';

const OPERATIONS = choicesOf(['CREATE', 'UPDATE', 'DELETE', 'CONNECT']);
const PARAMS = ['object', 'in', 'operation', 'subresource', 'user', 'groups'];

/** The question is kept in the link, except for a pasted manifest, which may hold secrets. */
export function MatchBox(): ReactNode {
  const { params } = useRoute();
  const pasting = params.from === 'manifest';
  const [manifest, setManifest] = useState('');
  const [round, setRound] = useState(0);
  const submit = (event: SyntheticEvent<HTMLFormElement>): void => {
    event.preventDefault();
    const { manifest: pasted, ...question } = valuesOf(event.currentTarget);
    if (pasted !== undefined)
      setManifest((event.currentTarget.elements.namedItem('manifest') as HTMLTextAreaElement).value);
    setParams(question);
    setRound(round + 1);
  };
  const field = (name: string, label: string, placeholder: string, wide = false): ReactNode => (
    <label className={wide ? 'field wide' : 'field'}>
      {label}
      <input
        name={name}
        ref={(input) => follow(input, params[name])}
        placeholder={placeholder}
        required={wide}
        spellCheck={false}
        autoCapitalize="off"
      />
    </label>
  );
  return (
    <Card
      title="What applies to this?"
      tools={<Tabs param="from" label="Ask about" choices={{ '': 'A live object', manifest: 'A manifest' }} />}
    >
      <form className="stack" onSubmit={submit}>
        {pasting && (
          <label className="field">
            Manifest, in YAML or JSON
            <textarea
              name="manifest"
              rows={8}
              required
              spellCheck={false}
              defaultValue={manifest}
              placeholder={'apiVersion: v1\nkind: Pod\nmetadata:\n  name: web'}
            />
          </label>
        )}
        <div className="fields">
          {!pasting && field('object', 'Object', 'deploy/web', true)}
          {field('in', 'In namespace', 'default')}
          <label className="field">
            Operation
            <select name="operation" ref={(select) => follow(select, choiceOf(params.operation ?? '', OPERATIONS))}>
              <option value="">Automatic</option>
              {Object.entries(OPERATIONS).map(([operation, text]) => (
                <option key={operation} value={operation}>
                  {text}
                </option>
              ))}
            </select>
          </label>
          {field('subresource', 'Subresource', 'none')}
          {field('user', 'User', 'unknown')}
          {field('groups', 'Groups', 'unknown')}
          <button className="primary">Check</button>
        </div>
      </form>
      {(pasting ? manifest : params.object) && <Answers manifest={pasting ? manifest : undefined} round={round} />}
    </Card>
  );
}

/** Puts the link's value into a field when it changes, as on Back, and otherwise leaves what is being typed alone. */
function follow(field: HTMLInputElement | HTMLSelectElement | null, value = ''): void {
  if (field && field.dataset.linked !== value) field.value = field.dataset.linked = value;
}

function Answers({ manifest, round }: { manifest: string | undefined; round: number }): ReactNode {
  const { params } = useRoute();
  const loaded = useLoaded(
    [manifest, PARAMS.map((param) => params[param])],
    async (link) => {
      const { object = '', in: namespace, subresource, user: username } = params;
      const groups = listOf(params.groups);
      const user = (username ?? groups) ? { username, groups } : undefined;
      const request = { operation: choicesIn(params.operation, OPERATIONS)?.[0], subresource, user };
      const subjects =
        manifest === undefined
          ? [{ object: objectNamed(object, namespace) }]
          : objectsIn(manifest).map((item) => ({ manifest: item, namespace }));
      return Promise.all(
        subjects.map(async (subject, index) => {
          try {
            return (await ask(link, MatchDocument, { input: { ...request, ...subject } })).matchPolicies;
          } catch (error) {
            if (!(error instanceof BadInput) || subjects.length === 1) throw error;
            return `Object ${index + 1}: ${error.message}`;
          }
        }),
      );
    },
    // No subscription tells of a change to the object, its namespace or an exception.
    { everyMs: manifest === undefined ? 5000 : 15_000, changes: PolicyChangesDocument, revision: round },
  );
  return (
    <>
      <Show of={loaded}>
        {(answers) =>
          answers.map((answer, index) =>
            typeof answer === 'string' ? (
              <Notice key={index} tone="bad">
                {answer}
              </Notice>
            ) : answer ? (
              <MatchAnswer key={index} answer={answer} />
            ) : (
              <Empty key={index} title="There is no such object" mayBeHidden>
                Check its name and its namespace.
              </Empty>
            ),
          )
        }
      </Show>
      <AsOf loaded={loaded} />
    </>
  );
}
