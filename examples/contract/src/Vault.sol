// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

/// Keeps ether for its depositors. It settles its books before it pays.
contract Vault {
    mapping(address => uint256) public balanceOf;

    function deposit() external payable {
        require(msg.value > 0);
        balanceOf[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 owed = balanceOf[msg.sender];
        require(owed > 0);
        balanceOf[msg.sender] = 0;
        (bool paid,) = msg.sender.call{value: owed}("");
        require(paid);
    }

    function transfer(address to, uint256 amount) external {
        require(balanceOf[msg.sender] >= amount);
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }
}
