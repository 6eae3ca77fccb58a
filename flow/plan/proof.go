package plan

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"

	"github.com/flow/flow/flow/internal/reason"
	"github.com/flow/flow/markdown"
)

// A Proof records that a step's checks passed, and for what.
// Reopening a step leaves only Tests, so that the count cannot fall unseen.
type Proof struct {
	Asked   string `json:"asked,omitempty"`   // see Plan.Asked
	Means   string `json:"means,omitempty"`   // see Plan.Means
	Watched string `json:"watched,omitempty"` // digest of the watched files
	Output  string `json:"output,omitempty"`  // see Step.OutputDigest
	Parts   string `json:"parts,omitempty"`   // see Step.PartsDigest
	Tests   int    `json:"tests,omitempty"`   // how many tests passed: in the checks that ask for a count, or else in all
	By      string `json:"by,omitempty"`
	At      string `json:"at,omitempty"` // RFC 3339
	// Evidence is the finish's grade, and Because says why a check gave no better. See Step.Grade.
	Evidence Grade  `json:"evidence,omitempty"`
	Because  string `json:"because,omitempty"`
	// TestsChanged is set if the work changed tests, and the old ones fail on it.
	TestsChanged bool `json:"tests_changed,omitempty"`
	// Seal ties the grade to this finish. See Proof.Sealed.
	Seal string `json:"seal,omitempty"`
}

// Sealed returns the proof with the digest that its grade needs in order to count. So a grade cannot be
// typed, or moved to another finish. Proofs store the digest, so the way that it is computed never changes.
func (p Proof) Sealed() Proof {
	if p.Seal = ""; p.Evidence != "" || p.Because != "" {
		p.Seal = string(appendDigest(nil, []string{p.Asked, strings.TrimSpace(p.By), p.At, string(p.Evidence), p.Because, strconv.FormatBool(p.TestsChanged)}))
	}
	return p
}

func (p *Proof) edited() bool { return p != nil && p.Because == reason.Edited }

func (r *reader) proof(v *markdown.Value) *Proof {
	if v.Kind == markdown.Null {
		return nil
	}
	if v.Kind != markdown.Map {
		r.fail("bad-value", v.Span, "remove the key and run `{flow done}`, which writes it", "this is not a proof that flow wrote")
		return nil
	}
	proof := &Proof{
		Asked: r.text("asked", v.Get("asked")), Means: r.text("means", v.Get("means")), Watched: r.text("watched", v.Get("watched")),
		Output: r.text("output", v.Get("output")), Tests: r.number("tests", v.Get("tests")), By: r.text("by", v.Get("by")), At: r.text("at", v.Get("at")),
		Parts: r.text("parts", v.Get("parts")), Evidence: Grade(r.text("evidence", v.Get("evidence"))), Because: r.text("because", v.Get("because")), TestsChanged: r.boolean("tests_changed", v.Get("tests_changed")),
		Seal: r.text("seal", v.Get("seal")),
	}
	if proof.Asked != "" && proof.Seal != proof.Sealed().Seal {
		proof.Evidence, proof.Because = "", reason.Edited
	}
	return proof
}

// asked is what a proof vouches for, besides the step's id and text.
type asked struct {
	command      string
	conditions   []string // what else the step must meet, such as its checks
	requirements []Ref
}

// Asked digests what a step asks for, as three groups of eight hex digits: its
// id and text, its commands, and the requirements that it serves. Proofs store
// it, so the way that it is computed never changes.
func (p *Plan) Asked(s *Step) string {
	a := &asked{}
	for i := range stepKeys {
		if proves := stepKeys[i].proves; proves != nil {
			proves(a, s)
		}
	}
	digest := make([]byte, 0, len("01234567-01234567-01234567"))
	digest = append(appendDigest(digest, []string{s.ID, string(s.Body[:])}), '-')
	digest = append(appendDigest(digest, []string{a.command}, a.conditions), '-')
	return string(appendDigest(digest, p.served(a.requirements, func(item *Item) Sum { return item.Sum })))
}

// Means is the first and the last group of [Plan.Asked] without the formatting of their text. A proof
// stores both, so that it outlives a formatter.
func (p *Plan) Means(s *Step) string {
	digest := append(appendDigest(nil, []string{s.ID, string(s.Meaning[:])}), '-')
	return string(appendDigest(digest, p.served(s.Serves, func(item *Item) Sum { return item.Meaning })))
}

// served returns each requirement's id with a digest of its text, in order.
func (p *Plan) served(requirements []Ref, sumOf func(*Item) Sum) (served []string) {
	for _, ref := range requirements {
		var sum Sum
		if item := p.Item(ref.ID); item != nil {
			sum = sumOf(item)
		}
		served = append(served, ref.ID+"\x00"+string(sum[:]))
	}
	slices.Sort(served)
	return slices.Compact(served)
}

// A proofFit says which parts of a proof are for what a step asks now.
type proofFit struct{ text, commands, requirements bool }

func (p *Plan) fit(proof *Proof, s *Step) proofFit {
	was, now := proof.Asked, p.Asked(s)
	if len(was) != len(now) {
		return proofFit{}
	}
	fit := proofFit{was[:9] == now[:9], was[9:17] == now[9:17], was[17:] == now[17:]}
	if was != now && len(proof.Means) == len("01234567-01234567") {
		was, now = proof.Means, p.Means(s)
		fit.text, fit.requirements = fit.text || was[:8] == now[:8], fit.requirements || was[8:] == now[8:]
	}
	// Grouping finished steps under a parent does not outdate them.
	if !fit.requirements && slices.ContainsFunc(s.Serves, func(ref Ref) bool { return ref.Inherited }) {
		alone := *s
		alone.Serves = slices.DeleteFunc(slices.Clone(s.Serves), func(ref Ref) bool { return ref.Inherited })
		fit.requirements = p.fit(proof, &alone).requirements
	}
	return fit
}

// appendDigest appends eight hex digits that stand for the strings of all the lists, in order.
func appendDigest(digest []byte, lists ...[]string) []byte {
	buf := make([]byte, 0, 256)
	for _, parts := range lists {
		for _, part := range parts {
			buf = append(append(strconv.AppendInt(buf, int64(len(part)), 10), ':'), part...)
		}
	}
	sum := sha256.Sum256(buf)
	return hex.AppendEncode(digest, sum[:4])
}

// OutputDigest ties a proof to the output that the step finished with. It is "" for no output.
func (s *Step) OutputDigest() string {
	if s.Output == nil {
		return ""
	}
	sum := sha256.Sum256(s.Output)
	return hex.EncodeToString(sum[:4])
}

// PartsDigest ties a proof to the finished steps below s, with eight hex digits for each finish. It is "" for none.
// Renaming a part or renewing its proof leaves it as it is.
func (s *Step) PartsDigest() string { return strings.Join(s.finishesOfParts(), "-") }

func (s *Step) finishesOfParts() (finishes []string) {
	if len(s.Parts()) == 0 {
		return nil
	}
	for _, part := range s.withParts()[1:] {
		// A step that is archived cannot be finished again for a part that came later.
		if proof := cmp.Or(part.Proof, &Proof{}); part.Status == MarkedDone && !part.FinishesWithParts() && part.family.archive == s.family.archive {
			finishes = append(finishes, string(appendDigest(nil, []string{proof.By, proof.At})))
		}
	}
	slices.Sort(finishes)
	return finishes
}

// missesPart reports whether a part is finished that was not when the step's proof was made, as after a merge.
func (s *Step) missesPart() bool {
	if len(s.Parts()) == 0 || s.FinishesWithParts() {
		return false
	}
	seen := map[string]int{}
	for finish := range strings.SplitSeq(s.Proof.Parts, "-") {
		seen[finish]++
	}
	return slices.ContainsFunc(s.finishesOfParts(), func(finish string) bool { seen[finish]--; return seen[finish] < 0 })
}

// Proven reports whether the step has a proof of what it asks for now.
func (p *Plan) Proven(s *Step) bool {
	return s.hasProof() && p.fit(s.Proof, s) == proofFit{true, true, true} && !s.missesPart()
}

// hasProof is false for the count of tests that is left when a step is reopened.
func (s *Step) hasProof() bool { return s.Proof != nil && s.Proof.Asked != "" }

// whyNotDone says why a step that is marked done cannot be taken as done, or returns "".
func (p *Plan) whyNotDone(s *Step) string {
	if !s.hasProof() {
		if s.Checked() {
			return "it has a check but no proof"
		}
		return ""
	}
	switch fit := p.fit(s.Proof, s); {
	case fit == proofFit{true, true, true} && s.missesPart():
		return "its proof does not cover one of its finished parts"
	case fit == proofFit{true, true, true}:
		return ""
	case len(s.Proof.Asked) != len("01234567-01234567-01234567"):
		return "its proof is not one that flow wrote"
	case !fit.text:
		return "its text or id has changed since its proof"
	case !fit.commands:
		return "its checks have changed since its proof"
	}
	return "a requirement that it serves has changed since its proof"
}
