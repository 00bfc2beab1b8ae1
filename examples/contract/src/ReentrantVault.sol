// SPDX-License-Identifier: MIT OR Apache-2.0
pragma solidity ^0.8.20;

/// FAULTY: it pays before it settles its books, so the payee can be paid again.
contract ReentrantVault {
    mapping(address => uint256) public balanceOf;

    function deposit() external payable {
        require(msg.value > 0);
        balanceOf[msg.sender] += msg.value;
    }

    function withdraw() external {
        uint256 owed = balanceOf[msg.sender];
        require(owed > 0);
        (bool paid,) = msg.sender.call{value: owed}("");
        require(paid);
        balanceOf[msg.sender] = 0;
    }

    function transfer(address to, uint256 amount) external {
        require(balanceOf[msg.sender] >= amount);
        balanceOf[msg.sender] -= amount;
        balanceOf[to] += amount;
    }
}
