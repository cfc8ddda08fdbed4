package main

var waitStalls []stall
