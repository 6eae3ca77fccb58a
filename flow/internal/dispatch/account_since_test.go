package dispatch

import (
	"testing"
	"time"
)

func TestTimesThatAReportCanBeSince(t *testing.T) {
	now := time.Date(2026, 3, 10, 9, 0, 0, 0, time.FixedZone("", 2*60*60))
	for typed, want := range map[string]string{
		"8h": "03-10 01:00", "90m ago": "03-10 07:30", "2d": "03-08 09:00", "1 week": "03-03 09:00", "today": "03-10 00:00", "yesterday": "03-09 00:00",
		"8:15": "03-10 08:15", "18:30": "03-09 18:30", "2026-03-01": "03-01 00:00", "2026-03-01 18:30": "03-01 18:30", "2026-03-01T18:30:00.5Z": "03-01 20:30",
		"-8h": "", "8": "", "2026-13-01": "", "25:00": "", " ": "",
	} {
		got := ""
		if at, err := parseSince(typed, now); err == nil {
			got = at.In(now.Location()).Format("01-02 15:04")
		}
		if got != want {
			t.Errorf("%q is %q, want %q", typed, got, want)
		}
	}
}
