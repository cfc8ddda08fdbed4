package main

var changeStalls []stall
