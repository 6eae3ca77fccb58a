// Package hooks answers the calls that coding agents make as they start, use a tool, take a prompt and stop.
// Most send JSON of nearly Claude Code's shape, and so do flow's plugins for OpenCode and DeepSeek Harness. dialects.go has the rest.
//
// The guard sees edit tools, apply_patch and plain shell: redirection, tee, sed -i, perl -i, rm, mv, cp, ln, truncate, dd,
// git rm and git mv, also through cd, globs and sh -c. It does not see xargs or find -exec, and it allows git checkout
// and git restore. A role that flow starts gets only the guard.
//
// Recorded prompts are not always just what the user typed. Gemini CLI presents the retry text of any other AfterAgent
// hook as a prompt, and `opencode run` puts quotes round one that has spaces. A script that calls the hook's command can
// add words too; only a direct call is refused.
package hooks
