// Package dispatch is `flow run`: it hands ready steps to workers, has their work checked and reviewed, and lands it.
//
// One goroutine, the loop, decides what starts and stops. Each step under way is a task with a goroutine of its own.
// A task can reach the run, which is safe for concurrent use, and never the loop.
//
// # How a step lands
//
//  1. The run waits until none of the user's git commands is changing the checkout. After a minute, it sets the step aside.
//  2. It takes git's own index.lock, and makes sure that the branch is where the work was checked, and that no work of
//     the user's is in the way.
//  3. It writes the step's code, and moves the branch. That move decides: before it nothing has happened, and after it
//     the step is done.
//  4. It replaces the index, writes the plan's files, and frees the lock.
//
// A landing under way is noted in flow/ in git's folder. If flow is killed, a small process that it left for this
// finishes or undoes the landing at once. After a power cut, and on Windows, the next run does. Only locks that flow can
// tell are its own are removed.
//
// A step's commit holds that step alone: its code, ticks and proof, and its worker's entries. Showing or undoing a step
// finds it by searching the branch's messages, which takes about half a second of CPU for 100,000 commits.
package dispatch
