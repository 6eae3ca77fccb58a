// Package brief writes what an agent needs to know of a plan, within a budget of tokens.
// It is pure: the same input gives the same bytes.
//
// These parts are never cut:
//
//  1. The goal with its must-nots (without one, the prose of WORKFLOW.md), the standards and the working rules.
//  2. The decisions and answers for the whole plan, the step's parents, and every step before it. Past about 24,000
//     tokens, those furthest back count as other steps' decisions.
//  3. The step, with its own decisions and answers.
//  4. The step's state, or the count of steps in each state, and the plan's first error.
//
// These follow, in this order, while there is room: unclaimed words, open questions, the outputs and hand-overs of the
// step's needs, open steps, other steps' decisions, lessons, the last failure, facts and notes, what the user said, the
// prose of WORKFLOW.md, unmet requirements, finished steps, and the prose of PROGRESS.md. Open steps and unmet
// requirements are only in the brief for the whole plan.
package brief
