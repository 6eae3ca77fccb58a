// Package reason says why a finish has the grade that it has, and what would raise it.
package reason

// The reasons why a finish falls short of proven. Proofs store them, so none is ever renamed.
const (
	PassesWithout = "passes-without-the-work"
	OnlyTests     = "only-tests-changed"
	NoChange      = "nothing-changed"
	Rewritten     = "failing-tests-changed"
	Credited      = "same-check-proved-before"
	NotTried      = "not-tried"
	Command       = "command"
	NoCheck       = "no-check"
	Edited        = "proof-edited"
)

// Explain returns a reason in words, and what would raise the grade. One that it does not know counts as NotTried.
func Explain(reason string) (why, raise string) {
	switch reason {
	case PassesWithout:
		return "its check passes without the work too", "add a test that fails without the change, and that the check runs"
	case OnlyTests:
		return "only test files were changed, so its check passes without any other work", "change the code, with a test that fails without that change"
	case NoChange:
		return "no file was changed, so its check passed before any work", "claim the step before the work, and give it a check that fails until that is done"
	case Rewritten:
		return "the work changed tests that were failing, and their old versions still fail", "put those tests back, and make the code pass them"
	case Credited:
		return "work that was finished earlier had already made its check pass", "add a test that fails without this step's own change, or give the step a check of its own"
	case Command:
		return "it only runs a command, so there is no change to prove", ""
	case Edited:
		return "its proof was edited by hand, so the grade in it does not count", "put the proof back as flow wrote it"
	case NoCheck:
		return "it has no check", "give it a check that fails without the work"
	}
	return "its check was not tried without the work", "finish it in a git repository that has a commit from before the work, with a check that also passes in a copy of the project"
}
