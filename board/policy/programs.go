package policy

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// This file holds what is known of particular programs.

var (
	// builtins change what a later command means, or evaluate an argument, in bash or zsh. No permission covers one.
	builtins = strings.Fields(`. [ alias autoload bind break builtin bye cd chdir command compgen complete continue coproc declare dirs
		disable emulate enable eval exec exit export fc float functions getopts hash history integer jobs let local logout mapfile
		nameref nocorrect noglob popd print printf pushd r read readarray readonly rehash repeat return sched set setopt shift shopt
		source test trap typeset ulimit umask unalias unfunction unhash unset unsetopt vared wait zmodload zparseopts zstyle`)
	// runners take a command or a program's text as an argument, so any prefix of theirs would cover anything.
	runners = strings.Fields(`ash at awk bash batch busybox bwrap caffeinate chroot chrt cmd concurrently crontab cross-env csh dash doas
		docker docker-compose dotenv ed entr env ex expect find fish flock gawk gdb hyperfine ionice ksh kubectl lldb
		ltrace mawk mysql nice nodemon nohup nsenter nvim open osascript parallel pkexec podman powershell psql pwsh
		runuser screen script sed setsid sh sqlite ssh start stdbuf strace su sudo systemd-run taskset tclsh tcsh time
		timeout tmux unshare valgrind vi vim watch watchexec wsl xargs xdg-open xvfb-run zsh`)
	// launchers run the script or package that their first argument names, so a prefix must include that.
	launchers = append(strings.Fields(`bunx java lua node npx perl php pnpx rscript ruby ts-node tsx uvx`), pythons...)
	pythons   = strings.Fields(`py pypy python`)
	// launchingWords do the same as a subcommand, as in npm run and bundle exec.
	launchingWords = strings.Fields(`dlx exec run run-script tool x`)
	// openWords are subcommands whose arguments are a command, settings that name one, or packages whose scripts are run.
	openWords = strings.Fields(`add alias bisect config difftool eval explore filter-branch foreach i install rebase set shell submodule workspace workspaces`)
	// toolchains run other programs under some of their subcommands.
	toolchains = strings.Fields(`bun bundle cargo conda deno git go make npm pip pipenv pipx pnpm poetry uv yarn`)
	// takesTargets are programs whose arguments are what they delete, overwrite, send or stop. In rm build, the second word is no
	// subcommand, and a prefix would cover rm build -r /home.
	takesTargets = strings.Fields(`chgrp chmod chown cp curl dd del install kill killall ln mv patch pkill rm rmdir rsync scp shred sort tar tee
		truncate uniq unlink unzip wget zip`)
	// plainPrograms have no subcommands, so their name alone is a prefix.
	plainPrograms = strings.Fields(`black cat cut diff du echo eslint gofmt grep head jest jq ls mkdir mypy prettier pwd pytest rspec stat
		tail touch tr tsc vitest wc which`)
)

var (
	// subcommand matches a word such as test or build:web, and no flag, number or path.
	subcommand = regexp.MustCompile(`^[A-Za-z][\w:-]*$`)
	// versionSuffix matches the end of names such as python3.12, node.exe and tsx@4.
	versionSuffix = regexp.MustCompile(`(@[^/]*|[\d.]*(\.exe|\.cmd|\.bat)?)$`)
)

// isOneOf reports whether a word names one of the programs, by any path and in any version.
func isOneOf(programs []string, word string) bool {
	name := strings.ToLower(path.Base(strings.ReplaceAll(word, `\`, "/")))
	return slices.Contains(programs, versionSuffix.ReplaceAllString(name, ""))
}

func changesTheShell(words []string) bool {
	name := words[0]
	return name == "" || strings.ContainsAny(name[:1], "%-") || strings.Contains(name, "=") || slices.Contains(builtins, name)
}

// runsOthers reports whether a word names a program that can be told to run any other.
func runsOthers(word string) bool {
	return isOneOf(runners, word) || isOneOf(launchers, word) || isOneOf(toolchains, word)
}

// shortestPrefix returns how many of a command's words it takes to say what the command does: 2 for npm test --watch, and 3
// for npm run build. It returns 0 if the next arguments would be what says so.
func shortestPrefix(words []string) int {
	switch {
	case slices.Contains(plainPrograms, words[0]):
		return 1
	case len(words) < 2 || isOneOf(runners, words[0]) || isOneOf(takesTargets, words[0]):
		return 0
	case words[1] == "-m" && isOneOf(pythons, words[0]):
		return prefixThrough(words, 2)
	case isOneOf(launchers, words[0]):
		return prefixThrough(words, 1)
	case words[0] == "git" && words[1] == "add": // which adds no packages
		return 2
	case !subcommand.MatchString(words[1]) || slices.Contains(openWords, words[1]):
		return 0
	case slices.Contains(launchingWords, words[1]):
		return prefixThrough(words, 2)
	}
	return prefixThrough(words, 1)
}

// prefixThrough is shortestPrefix for a command whose word at i may itself name a program, as in npx tsc or uv run python.
func prefixThrough(words []string, i int) int {
	if i >= len(words) || words[i] == "" || words[i][0] == '-' || slices.Contains(launchingWords, words[i]) {
		return 0
	}
	if !runsOthers(words[i]) {
		return i + 1
	}
	if n := shortestPrefix(words[i:]); n > 0 {
		return i + n
	}
	return 0
}
