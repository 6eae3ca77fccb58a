package role

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/flow/flow/flow/internal/agents"
)

// A problem is the error that an agent reported. Its methods say what the error means.
type problem agents.Problem

// A cause says whether another try can help. The zero value is for a failure of the work itself.
type cause struct {
	why                           string
	transient, unstartable, quota bool
}

// cause goes by the HTTP status where there is one, since the messages change from version to version.
func (p problem) cause(exit int) cause {
	switch status := p.httpStatus(exit); {
	// OpenAI sends this with the status of a rate limit.
	case p.mentions(noCredit) || status == http.StatusPaymentRequired && !p.mentions(usageLimit):
		return cause{why: "has no credit left with its provider", unstartable: true, quota: true}
	case status == http.StatusTooManyRequests || status < 500 && p.mentions(usageLimit) || status == 0 && p.mentions(`exhausted|quota`):
		return cause{why: "hit a rate limit", transient: true, quota: true}
	case status == http.StatusUnauthorized || status == http.StatusForbidden ||
		status < 500 && p.mentions(`authentication_failed|oauth_org_not_allowed|cloud_credential_error|ProviderAuthError|not logged in|(log|sign) in again|api.?key|auth method|missing environment variable`):
		return cause{why: "is not signed in, or its key was refused", unstartable: true}
	case status == http.StatusNotFound || p.mentions(`model.?not.?found|model is not supported|is not found for API|entity was not found`):
		return cause{why: "asked for a model that its provider does not have", unstartable: true}
	case status >= 500 || status == http.StatusRequestTimeout || status == 0 && p.mentions(connectionErrors):
		return cause{why: "lost its connection to the model, or found it overloaded", transient: true}
	}
	return cause{}
}

// otherCause is for an error that cause does not know.
func (p problem) otherCause() cause {
	switch {
	case p.mentions(`too (long|large)|context.?(length|window|overflow)`):
		return cause{why: "was given more text than its model can hold"}
	case p.Retryable:
		return cause{why: "reported an error that may be temporary", transient: true}
	}
	return cause{why: "reported an error"}
}

func (p problem) mentions(pattern string) bool {
	return regexp.MustCompile("(?i)" + pattern).MatchString(p.Message + "\n" + p.Kind)
}

// usageLimit counts with any status of the 400s, since providers also send it as a bad request or a refusal.
const usageLimit = `rate.?limit|too many requests|usage limit|hit your [\w -]*limit|out of extra usage`

// noCredit leaves out "You've hit your usage limit. Upgrade to Plus", which passes.
const noCredit = `billing_error|account_on_hold|insufficient_quota|credit balance|out of credits|spend(ing)? cap|^quota exceeded\. check|` +
	`with your ChatGPT plan, upgrade|(org|organization) is out of usage`

const connectionErrors = `server_error|overloaded|high demand|at capacity|capacity is unavailable|error while reading the server response|` +
	`stream disconnected|invalid stream|empty response|terminated\]|fetch failed|` +
	`connection (error|failed|reset|refused|closed)|error sending request|timed out|socket hang up|ECONN|ETIMEDOUT|ENOTFOUND|EAI_AGAIN|database is locked`

func (p problem) httpStatus(exit int) int {
	if p.Status != 0 {
		return p.Status
	}
	if p.StatusIsExit && exit+256 >= 400 {
		return exit + 256
	}
	if m := regexp.MustCompile(`\b(?:status|HTTP):? ([45]\d\d)\b`).FindStringSubmatch(p.Message); m != nil {
		status, _ := strconv.Atoi(m[1]) // three digits
		return status
	}
	return 0
}

// wait reads "retry in 34.5s", "reset after 2h3m", "try again in 1 day 2 hours" and Codex's "try again at 3:45 PM".
func (p problem) wait(now time.Time) (wait time.Duration) {
	const part = `(\d+(?:\.\d+)?) ?(ms|[dhms])[a-z]*[, ]*`
	if m := regexp.MustCompile(`(?i)(?:try again|retry|resets?) (?:in|after) ((?:` + part + `)+)`).FindStringSubmatch(p.Message); m != nil {
		units := map[string]time.Duration{"ms": time.Millisecond, "s": time.Second, "m": time.Minute, "h": time.Hour, "d": 24 * time.Hour}
		for _, span := range regexp.MustCompile(part).FindAllStringSubmatch(strings.ToLower(m[1]), -1) {
			n, _ := strconv.ParseFloat(span[1], 64) // the pattern is a number's
			wait += time.Duration(n * float64(units[span[2]]))
		}
	} else if m := regexp.MustCompile(`ry again at (?:(\w+ \d+)\w\w(, \d+) )?(\d+:\d\d [AP]M)`).FindStringSubmatch(p.Message); m != nil {
		day := m[1] + m[2]
		if day == "" {
			day = now.Format("Jan 2, 2006")
		}
		if at, err := time.ParseInLocation("Jan 2, 2006 3:04 PM", day+" "+m[3], now.Location()); err == nil {
			wait = at.Add(time.Minute).Sub(now) // the seconds were cut off
		}
	}
	// Gemini CLI does not say when the day ends. With a try an hour, flow's tries outlast it.
	if p.mentions(`daily quota|PerDay`) {
		wait = max(wait, time.Hour)
	}
	return max(wait, 0)
}
