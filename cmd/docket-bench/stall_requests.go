package main

var requestStalls []stall
