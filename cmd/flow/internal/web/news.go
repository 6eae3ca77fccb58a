package web

import "github.com/flow/flow/flow"

// news is what `flow report --since` has. It does not count as a look, so a reload loses nothing.
func (r *request) news() (any, error) {
	account, err := r.engine.AccountWith(r.Context(), flow.AccountOptions{Since: r.FormValue("since")})
	if err != nil {
		return nil, err
	}
	return struct {
		*flow.Account
		Digest  string `json:"digest"`
		Stalled bool   `json:"stalled"`
	}{account, account.News(), account.Stalled()}, nil
}

func (r *request) markRead() (any, error) {
	_, err := r.engine.AccountWith(r.Context(), flow.AccountOptions{Since: "last", Look: true, Seen: r.body.Seen})
	return nil, err
}
