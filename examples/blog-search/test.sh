#!/bin/sh
# sh test.sh GROUP runs one group of tests.
passed=0
finds() {
	got=$(sh search.sh "$1" | tr '\n' ' ')
	if [ "$got" != "$2" ]; then
		echo "searching for $1 gave: $got"
		exit 1
	fi
	passed=$((passed + 1))
}
case $1 in
search)
	finds BAKING "posts/bread.txt "
	finds carrot "posts/lentils.txt "
	finds pizza ""
	;;
ranking) finds soup "posts/lentils.txt posts/bread.txt " ;;
esac
echo "$passed passed"
