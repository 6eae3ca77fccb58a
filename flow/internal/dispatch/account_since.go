package dispatch

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/atomicfile"
	"github.com/flow/flow/flow/internal/engine"
	"github.com/flow/flow/flow/internal/fault"
	"github.com/flow/flow/flow/internal/journal"
	"github.com/flow/flow/flow/internal/words"
	"github.com/flow/flow/flow/plan"
)

// AccountOptions narrow an account to a stretch of time.
type AccountOptions struct {
	// Since is "last" for the caller's last look, a local date or time, or a time ago such as "8h" or "2d".
	// What waits for a person is listed however old it is.
	Since string
	// Look makes this the caller's last look, unless Since is a time: that may leave out things which they have not seen.
	Look bool
	// Seen refuses the look unless the account still has this [Account.News].
	Seen string
}

// A look is what someone was shown. It names the entries, since one that git brings in is new however old it is.
type look struct {
	Time    time.Time `json:"time"`
	Records int       `json:"records"`
	Entries []string  `json:"entries"`
}

// A period is what an account is about. The zero value is for the cost of all runs, and the news of the last.
type period struct {
	narrowed bool
	since    time.Time
	// seen is nil unless the period starts at a look. records is how long the journal was then.
	seen    map[string]bool
	records int
	// shown collects the entries that count as seen from now on.
	shown map[string]bool
}

func lookPath(e *engine.Engine) string {
	actor := e.Actor()
	return e.RunPath("look-" + words.ShortSum(strconv.FormatBool(actor.Agent)+strings.ToLower(actor.Name)) + ".json")
}

// lastLook returns the zero look if there has been none, or its record is damaged. All is then new.
func lastLook(e *engine.Engine) (last look) {
	if data, _ := atomicfile.Read(lookPath(e)); json.Unmarshal(data, &last) != nil {
		return look{}
	}
	return last
}

// keepLook ignores errors: a report must work on a plan that cannot be written, and the next one only tells more.
func keepLook(e *engine.Engine, at time.Time, records int, shown map[string]bool) {
	// Those of another branch stay seen.
	for _, id := range lastLook(e).Entries {
		shown[id] = true
	}
	if data, err := json.Marshal(look{at, records, slices.Sorted(maps.Keys(shown))}); err == nil && e.MakeRunFolder() == nil {
		_ = atomicfile.Write(lookPath(e), data)
	}
}

func periodOf(e *engine.Engine, since string, now time.Time) (p period, err error) {
	switch p.narrowed = since != ""; since {
	case "":
	case "last":
		last := lastLook(e)
		p.since, p.records, p.seen = last.Time, last.Records, map[string]bool{}
		for _, id := range last.Entries {
			p.seen[id] = true
		}
	default:
		p.since, err = parseSince(since, now)
	}
	return p, err
}

// parseSince reads a time in now's zone. A time of day is the last that has passed.
func parseSince(typed string, now time.Time) (time.Time, error) {
	text := strings.TrimSuffix(strings.TrimSpace(typed), " ago")
	day := func(back, hour, minute, second int) time.Time {
		return time.Date(now.Year(), now.Month(), now.Day()-back, hour, minute, second, 0, now.Location())
	}
	if back, is := map[string]int{"today": 0, "yesterday": 1}[text]; is {
		return day(back, 0, 0, 0), nil
	}
	if ago, err := time.ParseDuration(text); err == nil && ago >= 0 {
		return now.Add(-ago), nil
	}
	if match := regexp.MustCompile(`^(\d{1,5}) ?(d|days?|w|weeks?)$`).FindStringSubmatch(text); match != nil {
		n, _ := strconv.Atoi(match[1]) // five digits
		return now.AddDate(0, 0, -n*map[byte]int{'d': 1, 'w': 7}[match[2][0]]), nil
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, nil
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if t, err := time.Parse(layout, text); err != nil {
			continue
		} else if at := day(0, t.Hour(), t.Minute(), t.Second()); !at.After(now) {
			return at, nil
		} else {
			return day(1, t.Hour(), t.Minute(), t.Second()), nil
		}
	}
	return time.Time{}, fault.New(fault.Usage, fault.BadValue, "give last, yesterday, a time ago such as 8h or 2d, a time of day such as 18:30, or a date such as 2026-03-01", "%q is not a time", typed)
}

// of returns the records of the period.
func (p period) of(records []journal.Record) []journal.Record {
	if !p.narrowed {
		return records
	}
	first := slices.IndexFunc(records, func(r journal.Record) bool { return r.Time.After(p.since) })
	if first < 0 {
		first = len(records)
	}
	// One that was written during the look has a time from just before it.
	if p.seen != nil {
		first = min(first, p.records)
	}
	return records[first:]
}

func (p period) has(m *plan.Memo) bool {
	if p.seen != nil {
		return !p.seen[m.ID]
	}
	return p.hasTime(m.Time)
}

// hasTime takes a time of the plan's files, which is to the second.
func (p period) hasTime(text string) bool {
	at, err := time.Parse(time.RFC3339, text)
	return err == nil && !at.Before(p.since.Truncate(time.Second))
}
