#!/bin/sh
if [ $# -ne 1 ]; then
	echo "usage: sh search.sh WORD" >&2
	exit 2
fi
{
	for post in posts/*.txt; do
		if head -n 1 "$post" | grep -qiF -- "$1"; then echo "$post"; fi
	done
	grep -liF -- "$1" posts/*.txt
} | awk '!seen[$0]++'
