import type { ReactNode } from 'react';
import type { MatchesFragment, RuleMatchFragment } from '../../operations.generated.js';
import { hrefWith } from '../../shell/route.js';
import { Badge } from '../../ui/badge.js';
import { Part } from '../../ui/layout.js';
import { Unsynced } from '../../ui/states.js';
import { PartlyHidden } from '../../ui/visibility.js';
import { countOf, nameOf, numberOf, wordsOf } from '../../ui/words.js';

export function MatchAnswer({ answer }: { answer: MatchesFragment }): ReactNode {
  const { resourceType, operation, subresource, synced, notes, rules, appliesCount, unknownCount, doesNotApplyCount } =
    answer;
  const unlisted = appliesCount + unknownCount + doesNotApplyCount - rules.length;
  const tally = `${countOf(appliesCount, 'rule applies', 'rules apply')}${unknownCount > 0 ? `, ${numberOf(unknownCount)} may` : ''}${answer.visibility === 'FULL' ? '' : ', of those that you may see'}`;
  return (
    <Part
      title={`${wordsOf(operation)} ${resourceType.kind} ${nameOf(answer)}${subresource ? ` (${subresource})` : ''}: ${answer.visibility === 'NONE' ? 'the policies are hidden from you' : tally}`}
    >
      <Unsynced synced={synced} />
      <PartlyHidden visibility={answer.visibility} what="policies" />
      <Rules rules={rules.filter(({ result }) => result !== 'DOES_NOT_APPLY')} />
      {doesNotApplyCount > 0 && (
        <details open={appliesCount + unknownCount === 0}>
          <summary>{countOf(doesNotApplyCount, 'rule does', 'rules do')} not apply</summary>
          <Rules rules={rules.filter(({ result }) => result === 'DOES_NOT_APPLY')} />
        </details>
      )}
      {unlisted > 0 && <p className="muted small">{countOf(unlisted, 'more rule is', 'more rules are')} not listed.</p>}
      {notes.map((note) => (
        <p key={note} className="muted small">
          {note}
        </p>
      ))}
    </Part>
  );
}

function Rules({ rules }: { rules: readonly RuleMatchFragment[] }): ReactNode {
  return (
    rules.length > 0 && (
      <ul className="items">
        {rules.map(({ policy, rule, result, actions, reason }, index) => (
          <li key={index}>
            <p className="row">
              {result === 'APPLIES' && <Badge tone="good">Applies</Badge>}
              {result === 'UNKNOWN' && <Badge tone="warn">Unknown</Badge>}
              <span>
                <a href={hrefWith({ policy: policy.id })}>{nameOf(policy)}</a>
                {rule && ` · ${rule}`}
              </span>
              {result !== 'DOES_NOT_APPLY' &&
                actions.map((action) => (
                  <Badge key={action} tone={action === 'ENFORCE' || action === 'DELETE' ? 'bad' : 'plain'}>
                    {wordsOf(action)}
                  </Badge>
                ))}
            </p>
            {reason && <p className="muted">{reason}</p>}
          </li>
        ))}
      </ul>
    )
  );
}
